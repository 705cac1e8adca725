package screens

// MenuUnlink is the item that WithUnlinks adds first to the Menu screen. It adds one for each link.
const MenuUnlink = MenuLink + 1

// WithUnlinks returns the Menu screen with an item that removes each of the named links.
func WithUnlinks(menu Screen, links []string) Screen {
	for _, name := range links {
		menu.Items = append(menu.Items, Item{Label: "Unlink " + name, Details: []string{"Remove the link, and its keys on both machines."}})
	}
	return menu
}

package wire

// Health answers GET /health.
type Health struct {
	Folder    string `json:"folder"`              // the product's folder that this relay serves
	Namespace string `json:"namespace,omitempty"` // the processes that it can see; see peer.Namespace
	Store     *Error `json:"store,omitempty"`     // what is wrong with its store, which it has just read whole
	Pager     string `json:"pager,omitempty"`     // why the notify command failed, if its latest run did
}

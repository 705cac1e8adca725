package api

// The codes of the message store's errors, as Health and `relay status` report them.
const (
	CodeStoreDamaged  = "store-damaged"
	CodeStoreNewer    = "store-newer"
	CodeStoreForeign  = "store-foreign"
	CodeStoreBusy     = "store-busy"
	CodeStoreReplaced = "store-replaced"
	CodeStoreUnusable = "store-unusable"
	CodeDiskFull      = "disk-full"
)

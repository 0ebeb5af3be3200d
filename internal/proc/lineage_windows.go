package proc

func ownStart() int64 { return 0 }

// IsAncestor is false, since Windows has no table of processes here.
func (Signature) IsAncestor() bool { return false }

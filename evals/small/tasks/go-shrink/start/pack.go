package pack

// Pack encodes data for sending.
func Pack(data []byte) []byte { return data }

// Unpack undoes Pack.
func Unpack(packed []byte) []byte { return packed }

package model

// StoredForms gives the forms in which traces may hold a label's value: as it stands or, if it is
// private, as an address is, with a digest in the place of some or all of it.
func StoredForms(value string) []string { return []string{value, Mask(value), Digest(value)} }

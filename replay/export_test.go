package replay

// KeepPlain keeps an arm off the fast path, so that the plain loop serves its every call.
func KeepPlain(a *Arm) { a.plain = true }

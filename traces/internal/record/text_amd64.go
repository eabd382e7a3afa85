package record

// skipText does what skipWords does, sixteen bytes at a time. That takes a fifth off an import of
// logs. It also reads the two bytes before at.
//
//go:noescape
func skipText(line []byte, at int) (stop int, slashed bool)

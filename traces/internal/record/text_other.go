//go:build !amd64

package record

func skipText(line []byte, at int) (stop int, slashed bool) { return skipWords(line, at) }

package strategy

// LeverNames lists the rows of the table of levers.
func LeverNames() (names []string) {
	for _, l := range levers {
		names = append(names, l.name)
	}
	return names
}

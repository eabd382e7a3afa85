package plot

import (
	"fmt"
	"strconv"
	"strings"
)

// A Color is written #rrggbb, or #rrggbbaa if it is a tint.
type Color string

// Colours with a meaning. Gain and Loss differ in lightness too, for readers who
// cannot tell their hues apart.
const (
	Gain  Color = "#12805c"
	Loss  Color = "#e0583a"
	Ink   Color = "#1f2937"
	Faint Color = "#b4bcc8"
)

var palette = []Color{"#2563eb", "#db2777", "#0891b2", "#65a30d", "#92400e", "#1e3a8a"}

// Nth gives distinct colours for a few series, and then repeats them.
func Nth(i int) Color { return palette[i%len(palette)] }

// Dark gives the colour to use in place of c on a dark page. Near-black becomes near-white,
// Faint stays faint, and the others keep their hue and grow lighter.
func (c Color) Dark() Color {
	rgb, err := strconv.ParseUint(strings.TrimPrefix(string(c), "#"), 16, 24)
	if err != nil || len(c) != len(Ink) {
		return c
	}
	red, green, blue := rgb>>16, rgb>>8&0xff, rgb&0xff
	switch {
	case c == Faint:
		return "#667080"
	case max(red, green, blue) < 0x40:
		return "#e6eaf0"
	}
	lighten := func(part uint64) uint64 { return part + (0xff-part)/4 }
	return Color(fmt.Sprintf("#%02x%02x%02x", lighten(red), lighten(green), lighten(blue)))
}

// tint gives c with an opacity from 0 to 1, so that it suits a page of any colour.
func (c Color) tint(opacity float64) Color { return c + Color(fmt.Sprintf("%02x", int(255*opacity))) }

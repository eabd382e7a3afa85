package plot

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Color is written #rrggbb.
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

// Heat gives a cell's colour: almost white at zero, and deepening towards full as the
// value's size nears reach. It stops short, so that dark text can be read on it.
func Heat(full Color, value, reach float64) Color {
	depth := 0.0
	if value != 0 {
		// The least depth keeps the sign of a small value visible.
		depth = 0.1 + 0.55*min(1, math.Abs(value/reach))
	}
	rgb, _ := strconv.ParseUint(strings.TrimPrefix(string(full), "#"), 16, 24)
	mix := func(shift int) int { return int(0xf8 + (float64(rgb>>shift&0xff)-0xf8)*depth) }
	return Color(fmt.Sprintf("#%02x%02x%02x", mix(16), mix(8), mix(0)))
}

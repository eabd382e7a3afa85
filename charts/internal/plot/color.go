package plot

import (
	"fmt"
	"math"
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

// Heat gives a cell's colour: white at zero, deepening towards green at +reach and
// towards red at -reach. Dark text can be read on all of them.
func Heat(value, reach float64) Color {
	full := [3]float64{0x3f, 0xb5, 0x8b}
	if value < 0 {
		full = [3]float64{0xf0, 0x7f, 0x62}
	}
	depth := 0.0
	if value != 0 {
		// The least depth keeps the sign of a small value visible.
		depth = 0.15 + 0.85*min(1, math.Abs(value/reach))
	}
	mix := func(i int) int { return int(0xf8 + (full[i]-0xf8)*depth) }
	return Color(fmt.Sprintf("#%02x%02x%02x", mix(0), mix(1), mix(2)))
}

package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// ParseCount reads a whole number from 0 to [model.MaxCount], such as 1200,
// 1200.0, 1.2E+03 or 1,200. Empty text is an unknown count.
func ParseCount(text string) (model.Count, error) {
	if text = strings.TrimSpace(text); absent(text) {
		return model.Count{}, nil
	}
	style := styleFor(',')
	return style.count(text)
}

// A numberStyle settles what a point or a comma means in one file. Most numbers
// show that themselves. One such as 1,234 does not, and is read by what the
// file's earlier numbers showed.
type numberStyle struct {
	usual        byte // the decimal mark that goes with the file's separator
	point, comma bool // seen as a decimal mark
}

func styleFor(separator rune) numberStyle {
	if separator == ';' {
		return numberStyle{usual: ','}
	}
	return numberStyle{usual: '.'}
}

func (s *numberStyle) count(text string) (model.Count, error) {
	if isDigits(text) {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n <= model.MaxCount {
			return model.CountOf(n), nil
		}
	}
	d, err := s.parse(text, true)
	switch {
	case err != nil:
		return model.Count{}, err
	case d.IsNegative():
		return model.Count{}, fmt.Errorf("%.40q is negative; write a count, or leave it empty if it is unknown", text)
	case !d.IsInteger():
		return model.Count{}, fmt.Errorf("%.40q is not a whole number; write a count in plain digits, such as 1234", text)
	case d.IntPart() > model.MaxCount:
		return model.Count{}, fmt.Errorf("%.40q is above the limit of %d; check the number and its column",
			text, model.MaxCount)
	}
	return model.CountOf(d.IntPart()), nil
}

func (s *numberStyle) score(text string) (model.Score, error) {
	number, percent := strings.CutSuffix(text, "%")
	if !percent && strings.HasPrefix(number, "0.") && isDigits(number[2:]) {
		s.point = true
		v, err := strconv.ParseFloat(number, 64)
		return model.ScoreOf(v), err
	}
	d, err := s.parse(strings.TrimSpace(number), false)
	if err != nil {
		return model.Score{}, err
	}
	if percent {
		d = d.Shift(-2)
	}
	v := d.InexactFloat64()
	if v < 0 || v > 1 {
		return model.Score{}, fmt.Errorf("%.40q is not from 0 to 1; write a share such as 0.85 or 85%%", text)
	}
	return model.ScoreOf(v), nil
}

var dollarSign = regexp.MustCompile(`^(?:US\$|USD|\$)|(?:US\$|USD|\$)$`)

func (s *numberStyle) decimal(text string) (decimal.NullDecimal, error) {
	number := strings.TrimSpace(dollarSign.ReplaceAllString(text, ""))
	d, err := s.parse(cmp.Or(number, text), false)
	return decimal.NullDecimal{Decimal: d, Valid: err == nil}, err
}

var (
	// Either mark could stand between thousands, or before three decimal places.
	twoReadings = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	ungrouped   = regexp.MustCompile(`^[-+]?(?:\d+|\d*[.,]\d+|\d+\.)(?:[eE][-+]?\d+)?$`)
	spaced      = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:[ '’\x{a0}\x{202f}]\d{3})+(?:[.,]\d+)?$`)
	withCommas  = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$`)
	withPoints  = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$`)

	spaces = strings.NewReplacer(" ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "")
)

// parse reads a number. If it must be whole, that can settle its reading.
func (s *numberStyle) parse(text string, whole bool) (decimal.Decimal, error) {
	plain, err := s.plain(text, whole)
	if err != nil {
		return decimal.Zero, err
	}
	return model.ParseDecimal(plain)
}

// plain rewrites a number with a decimal point and nothing between thousands.
func (s *numberStyle) plain(text string, whole bool) (string, error) {
	switch {
	case twoReadings.MatchString(text):
		return s.settle(text, whole)
	case ungrouped.MatchString(text):
	case spaced.MatchString(text):
		text = spaces.Replace(text)
	case withCommas.MatchString(text):
		s.point, text = true, strings.ReplaceAll(text, ",", "")
	case withPoints.MatchString(text):
		s.comma, text = true, strings.ReplaceAll(text, ".", "")
	default:
		return "", fmt.Errorf("%.40q is not a number; write plain digits, such as 1200 or 0.25, with no unit", text)
	}
	s.saw(text)
	return strings.Replace(text, ",", ".", 1), nil
}

// saw notes the decimal mark of a number that has nothing between thousands.
func (s *numberStyle) saw(number string) {
	s.point = s.point || strings.Contains(number, ".")
	s.comma = s.comma || strings.Contains(number, ",")
}

// settle picks a reading of a number such as 1,234, if there is ground for one.
func (s *numberStyle) settle(text string, whole bool) (string, error) {
	at := len(text) - len(",234")
	mark := text[at]
	asDecimal, asThousands := text[:at]+"."+text[at+1:], text[:at]+text[at+1:]
	switch {
	case s.point && s.comma:
	case s.point && mark == '.', s.comma && mark == ',':
		return asDecimal, nil
	case s.point, s.comma:
		return asThousands, nil
	case !whole && mark == s.usual:
		return asDecimal, nil
	case whole && mark != s.usual && !strings.HasSuffix(text, "000"):
		s.saw(string(s.usual))
		return asThousands, nil
	}
	return "", fmt.Errorf("%q is ambiguous: %q could mark decimals or thousands; write %s or %s",
		text, mark, asThousands, unambiguous(asDecimal))
}

// unambiguous respells a number with three decimal places to have more or fewer.
func unambiguous(number string) string {
	if !strings.HasSuffix(number, "0") {
		return number + "0"
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

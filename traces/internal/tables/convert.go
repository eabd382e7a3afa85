package tables

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// load gives the cell of the field that a Column points to.
func load(field any) Cell {
	switch p := field.(type) {
	case *string:
		return TextCell(*p)
	case *model.Count:
		return CountCell(*p)
	case *model.Score:
		return ScoreCell(*p)
	case *model.Time:
		return TimeCell(*p)
	case *bool:
		return BoolCell(*p)
	case **model.USD:
		return USDCell(*p)
	}
	return TextCell(field.(fmt.Stringer).String())
}

// store converts a cell that is not empty, and puts it in a field.
func store(field any, cell Cell) (err error) {
	switch p := field.(type) {
	case *string:
		*p, err = toText(cell)
	case *model.Count:
		*p, err = toCount(cell)
	case *model.Score:
		*p, err = toScore(cell)
	case *model.Time:
		*p, err = toTime(cell)
	case *bool:
		*p, err = table.ParseBool(cell.String())
	case **model.USD:
		*p, err = toUSD(cell)
	case *model.Kind:
		*p, err = model.ParseKind(cell.String())
	case *model.Status:
		*p, err = model.ParseStatus(cell.String())
	case *model.Effort:
		*p, err = model.ParseEffort(cell.String())
	case *model.Tier:
		*p, err = model.ParseTier(cell.String())
	}
	return err
}

func toText(cell Cell) (string, error) {
	if len(cell.Text) > MaxText {
		return "", errLongText
	}
	return cell.String(), nil
}

// number gives the value of a cell that holds a number, and NaN for any other.
func number(cell Cell) float64 {
	switch cell.Kind {
	case Int:
		return float64(cell.Value)
	case Float:
		return cell.Float()
	case Text, Decimal:
		if f, err := strconv.ParseFloat(cell.Text, 64); err == nil {
			return f
		}
	}
	return math.NaN()
}

func toCount(cell Cell) (model.Count, error) {
	if cell.Kind == Int && uint64(cell.Value) <= model.MaxCount {
		return model.CountOf(cell.Value), nil
	}
	if cell.Kind == Text {
		return table.ParseCount(cell.Text)
	}
	if n := number(cell); n >= 0 && n <= model.MaxCount && n == math.Trunc(n) {
		return model.CountOf(int64(n)), nil
	}
	return model.Count{}, fmt.Errorf("%.40s is not a count; "+
		"write a whole number from 0 to %d, or leave it empty if it is unknown",
		cell, model.MaxCount)
}

func toScore(cell Cell) (model.Score, error) {
	if score := number(cell); score >= 0 && score <= 1 {
		return model.ScoreOf(math.Abs(score)), nil
	}
	return model.Score{}, fmt.Errorf("%.40q is not a score; write a number from 0 to 1", cell)
}

func toTime(cell Cell) (model.Time, error) {
	if cell.Kind != Time {
		return table.ParseTime(cell.String())
	}
	if t := model.Time(cell.Value); t >= 0 && t < model.MaxTime {
		return t, nil
	}
	return 0, fmt.Errorf("%s is not in the years 1970 to 2199; check the unit of the timestamps", cell)
}

func toUSD(cell Cell) (*model.USD, error) {
	amount, err := model.ParseUSD(cell.String())
	if err == nil && amount.Sign() < 0 {
		err = errors.New("the amount is negative; write what was charged")
	}
	return &amount, err
}

package schema

import (
	"encoding/binary"
	"math/big"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Money is stored as a decimal of this size, which holds a model.USD exactly.
const (
	MoneyDigits = 38
	MoneyPlaces = 18
	MoneyBytes  = 16
)

// USDCell gives an amount's cell, which is empty if there is none.
func USDCell(amount *model.USD) Cell {
	if amount == nil {
		return Cell{}
	}
	stored := StoredUSD(*amount)
	return Cell{Kind: Money, Text: string(stored[:])}
}

// StoredUSD gives the digits of an amount as they are stored: a two's complement, high byte first.
func StoredUSD(amount model.USD) (stored [MoneyBytes]byte) {
	high, low := amount.Units()
	binary.BigEndian.PutUint64(stored[:8], uint64(high))
	binary.BigEndian.PutUint64(stored[8:], low)
	return stored
}

// Unscaled reads the digits of a stored decimal: a two's complement, high byte first.
func Unscaled(stored string) *big.Int {
	const widest = 32 // bytes of any decimal type
	stored = stored[:min(len(stored), widest)]
	n := new(big.Int).SetBytes([]byte(stored))
	if stored != "" && stored[0] >= 0x80 {
		n.Sub(n, modulus(len(stored)))
	}
	return n
}

func modulus(bytes int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*bytes)) }

// DecimalText gives the text of unscaled × 10^-scale.
func DecimalText(unscaled *big.Int, scale int32) string {
	const widest = 76 // of any decimal type; a wider scale is damage, and would fill memory with zeros
	return decimal.NewFromBigInt(unscaled, -min(max(scale, -widest), widest)).String()
}

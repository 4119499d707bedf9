package function

import (
	"errors"
	"fmt"
	"math"

	"mrq/internal/data/int128"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

// This file has the kernels for the form of INTERVAL that may have months.

// The names of the kernels by which the binder makes an interval, and takes one apart.
const (
	MakeInterval   = "interval_of"
	IntervalMonths = "interval_months"
	IntervalMicros = "interval_micros"
)

func intervalKernels() []*Scalar {
	integer, interval := types.BigInt, types.CalendarInterval
	return []*Scalar{
		{Name: MakeInterval, StandsFor: "interval", overloads: []overload{{takes(interval, integer, integer),
			always(eachRow(func(args columns, i int, out column) error {
				return setInterval(out, i, lexical.Interval{Months: args[0].Ints[i], Micros: args[1].Ints[i]})
			}))}}},
		{Name: IntervalMonths, StandsFor: "months", overloads: []overload{{takes(integer, interval),
			intOf(func(args columns, i int) int64 { return intervalAt(args[0], i).Months })}}},
		{Name: IntervalMicros, StandsFor: "microseconds", overloads: []overload{{takes(integer, interval),
			intOf(func(args columns, i int) int64 { return intervalAt(args[0], i).Micros })}}},
	}
}

// intervalAt reads an INTERVAL of either form.
func intervalAt(v column, i int) lexical.Interval {
	if v.Type.Kind == types.KindInterval {
		return lexical.Interval{Micros: v.Ints[i]}
	}
	n, _ := lexical.UnpackInterval(v.Wides[i])
	return n
}

// lengthAt returns the microseconds in an interval, at 30 days to a month.
func lengthAt(v column, i int) int64 { return lexical.PackedLength(v.Wides[i]) }

var errIntervalRange = errors.New("overflow: the result is out of range for INTERVAL")

func setInterval(out column, i int, n lexical.Interval) error {
	var fits bool
	if out.Wides[i], fits = n.Pack(); !fits {
		return errIntervalRange
	}
	return nil
}

// setCombination sets a row to x + factor * y.
func setCombination(out column, i int, x, y lexical.Interval, factor int64) error {
	months, monthsFit := int128.Product(y.Months, factor).Add(int128.From(x.Months)).Int64()
	micros, microsFit := int128.Product(y.Micros, factor).Add(int128.From(x.Micros)).Int64()
	if !monthsFit || !microsFit {
		return errIntervalRange
	}
	return setInterval(out, i, lexical.Interval{Months: months, Micros: micros})
}

func addingIntervals(sign int64) builder {
	return always(eachRow(func(args columns, i int, out column) error {
		return setCombination(out, i, intervalAt(args[0], i), intervalAt(args[1], i), sign)
	}))
}

// flippingIntervals negates every interval, or only those below zero.
func flippingIntervals(onlyNegative bool) builder {
	return always(eachRow(func(args columns, i int, out column) error {
		sign := int64(-1)
		if onlyNegative && lengthAt(args[0], i) >= 0 {
			sign = 1
		}
		return setCombination(out, i, lexical.Interval{}, intervalAt(args[0], i), sign)
	}))
}

// multiplyingInterval multiplies the interval at a position by the other argument.
func multiplyingInterval(position int) builder {
	return always(eachRow(func(args columns, i int, out column) error {
		n, factor := intervalAt(args[position], i), args[1-position]
		if factor.Type == types.BigInt {
			return setCombination(out, i, lexical.Interval{}, n, factor.Ints[i])
		}
		return setFractions(out, i, float64(n.Months)*factor.Floats[i], float64(n.Micros)*factor.Floats[i])
	}))
}

func divideInterval(args columns, i int, out column) error {
	switch n, divisor := intervalAt(args[0], i), args[1]; {
	case signOf(divisor, i) == 0:
		out.SetNull(i)
		return nil
	case divisor.Type != types.BigInt:
		return setFractions(out, i, float64(n.Months)/divisor.Floats[i], float64(n.Micros)/divisor.Floats[i])
	case divisor.Ints[i] == -1:
		return setCombination(out, i, lexical.Interval{}, n, -1)
	default:
		return setInterval(out, i, n.Divide(divisor.Ints[i]))
	}
}

// setFractions makes days of a fraction of a month.
func setFractions(out column, i int, months, micros float64) error {
	const exactDigits = 1e9 // so that 10 * 0.3 months are three, and not two and 30 days
	whole := math.Trunc(math.Round(months*exactDigits) / exactDigits)
	micros = math.Round(micros + (months-whole)*lexical.MicrosPerMonth)
	if math.Abs(whole) < 1<<63 && math.Abs(micros) < 1<<63 {
		return setInterval(out, i, lexical.Interval{Months: int64(whole), Micros: int64(micros)})
	}
	return errIntervalRange
}

// movingTime adds the interval that is the other argument to the time at a position, or subtracts it.
func movingTime(position int, sign int64) builder {
	return always(eachRow(func(args columns, i int, out column) (err error) {
		by := intervalAt(args[1-position], i)
		step := period{sign * by.Months, sign * clampSpan(by.Micros, 1)}
		out.Ints[i], err = step.moved(out.Type, args[position].Ints[i])
		return err
	}))
}

// age subtracts times field by field, and borrows days from the month of the earlier one.
func age(args columns, i int, out column) error {
	to, from, sign := args[0].Ints[i], args[1].Ints[i], int64(1)
	if to < from {
		to, from, sign = from, to, -1
	}
	first, last := monthNumber(from), monthNumber(to)
	n := lexical.Interval{Months: last - first, Micros: to - startOfMonth(last) - (from - startOfMonth(first))}
	if n.Micros < 0 {
		n.Months--
		n.Micros += startOfMonth(first+1) - startOfMonth(first)
	}
	return setCombination(out, i, lexical.Interval{}, n, sign)
}

func truncateInterval(unit period, args columns, i int, out column) error {
	n := intervalAt(args[1], i)
	if unit.months > 0 {
		return setInterval(out, i, lexical.Interval{Months: n.Months - n.Months%unit.months})
	}
	return setInterval(out, i, lexical.Interval{Months: n.Months, Micros: n.Micros - n.Micros%unit.micros})
}

// partOfInterval returns what reads one field of an interval as it is spelled, so that 36 hours has 12 of them.
func partOfInterval(name string) (func(lexical.Interval) int64, error) {
	part, err := findDatePart(name)
	switch months, unit := part.unit.months, part.unit.micros; {
	case err != nil:
		return nil, err
	case months >= 12:
		return func(n lexical.Interval) int64 { return n.Months / months }, nil
	case months > 0: // quarters count from 1
		return func(n lexical.Interval) int64 { return n.Months%12/months + truth(months > 1) }, nil
	case unit == 0 || unit > lexical.MicrosPerDay:
		return nil, fmt.Errorf("an INTERVAL has no %s; its parts are the other units of time, and epoch", name)
	case unit == lexical.MicrosPerDay:
		return func(n lexical.Interval) int64 { return n.Micros / unit }, nil
	case unit > lexical.MicrosPerMinute:
		return func(n lexical.Interval) int64 { return n.Micros % lexical.MicrosPerDay / unit }, nil
	case unit == lexical.MicrosPerMinute:
		return func(n lexical.Interval) int64 { return n.Micros / unit % 60 }, nil
	default:
		return func(n lexical.Interval) int64 { return n.Micros % lexical.MicrosPerMinute / unit }, nil
	}
}

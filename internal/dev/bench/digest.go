//go:build unix

package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// digest is a checksum of the rows of CSV files. Fractions are rounded, since the last bits of a
// floating-point sum depend on its order.
func digest(ordered bool, paths ...string) (sum uint64, err error) {
	for i := 0; err == nil && i < len(paths); i++ {
		sum, err = addRows(sum, paths[i], ordered)
	}
	return sum, err
}

func addRows(sum uint64, path string, ordered bool) (_ uint64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	reader := csv.NewReader(bufio.NewReaderSize(file, 1<<20))
	reader.ReuseRecord = true
	var row []byte
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return sum, nil
		} else if err != nil {
			return 0, err
		}
		row = row[:0]
		for _, cell := range cells {
			if strings.Contains(cell, ".") {
				if f, err := strconv.ParseFloat(cell, 64); err == nil {
					cell = strconv.FormatFloat(f, 'g', 11, 64)
				}
			}
			row = append(append(row, withPlainTime(cell)...), 0)
		}
		if ordered {
			sum = xxh3.HashSeed(row, sum)
		} else {
			sum += xxh3.Hash(row)
		}
	}
}

// withPlainTime spells a timestamp in one way, of the several that engines have.
func withPlainTime(cell string) string {
	if len(cell) < len(time.DateTime) || cell[4] != '-' {
		return cell
	}
	if t, err := time.Parse(time.DateTime, strings.Replace(cell, "T", " ", 1)); err == nil {
		return t.String()
	}
	return cell
}

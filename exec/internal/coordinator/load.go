package coordinator

import "mrq/internal/plan/balance"

// census is what the map tasks counted for the partitions of a job's inputs. A load is in rows of its input's mean
// width, so that a few long rows weigh as much as many short ones.
type census struct {
	loads      []float64  // of each partition, from all inputs
	rows       [2]float64 // of each input
	meanWeight [2]float64 // of a row of each input
}

func takeCensus(exchanges []Exchange, partitions int) census {
	c := census{loads: make([]float64, partitions)}
	weights := make([]float64, partitions)
	for input, exchange := range exchanges {
		var total float64
		for p := range weights {
			rows := exchange.Partition(p)
			weights[p] = balance.Weight(rows.Count(), rows.Bytes())
			total += weights[p]
			c.rows[input] += float64(rows.Count())
		}
		c.meanWeight[input] = max(total, 1) / max(c.rows[input], 1)
		for p, weight := range weights {
			c.loads[p] += weight / c.meanWeight[input]
		}
	}
	return c
}

func (c census) total() float64 { return c.rows[0] + c.rows[1] }

// overloads reports whether a load is above a fair one by a ratio, and by the weight of some short rows.
func (c census) overloads(load, fair, ratio float64, shortRows int64) bool {
	const shortRowBytes = 32
	excess := (load - fair) * max(c.meanWeight[0], c.meanWeight[1])
	return load > ratio*fair && (load-fair > float64(shortRows) || excess > balance.Weight(shortRows, shortRows*shortRowBytes))
}

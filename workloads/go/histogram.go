package main

import (
	"math"
	"math/bits"
	"time"
)

const steps = 64

// histogram has 64 buckets per power of two, which is good to 0.8%.
type histogram struct {
	buckets [58 * steps]uint64
	count   uint64
	sum     float64
	max     time.Duration
}

func (h *histogram) add(value time.Duration) {
	shift := bits.Len64(uint64(value)) - 7
	if shift < 0 {
		shift = 0
	}
	h.buckets[shift*steps+int(value>>shift)]++
	h.count++
	h.sum += float64(value)
	if value > h.max {
		h.max = value
	}
}

func (h *histogram) quantile(q float64) float64 {
	rank, seen := math.Max(1, math.Ceil(q*float64(h.count)-1e-9)), 0.0
	for i, count := range h.buckets {
		if seen += float64(count); seen < rank {
			continue
		}
		if shift := i/steps - 1; shift > 0 {
			return math.Min(math.Ldexp(float64(i-shift*steps)+0.5, shift), float64(h.max))
		}
		return float64(i)
	}
	return math.NaN()
}

package main

import (
	"math"
	"time"
)

const burstSize = 10

// schedule yields the same arrivals for a seed as the C service does.
type schedule struct {
	state   uint64
	kind    string
	rate    float64
	planned uint64
	offset  float64
}

func newSchedule(seed uint64, kind string, rate float64) *schedule {
	s := &schedule{state: seed, kind: kind, rate: rate}
	s.state = s.random()
	s.state = s.random()
	s.advance()
	return s
}

// random is SplitMix64.
func (s *schedule) random() uint64 {
	s.state += 0x9E3779B97F4A7C15
	z := s.state
	z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
	z = (z ^ (z >> 27)) * 0x94D049BB133111EB
	return z ^ (z >> 31)
}

func (s *schedule) exponential() float64 {
	return -math.Log((float64(s.random()>>12) + 0.5) / (1 << 52))
}

func (s *schedule) advance() {
	gap := 1e9 / s.rate
	switch {
	case s.kind == "poisson":
		gap *= s.exponential()
	case s.kind == "bursts" && s.planned%burstSize == 0:
		gap *= s.exponential() * burstSize
	case s.kind == "bursts":
		gap = 0
	}
	s.planned++
	s.offset += gap
}

// next is the time from the start to the first arrival not yet taken.
func (s *schedule) next() time.Duration {
	return time.Duration(s.offset)
}

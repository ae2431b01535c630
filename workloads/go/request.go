package main

import (
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// A cache of recent objects keeps a few megabytes alive, so that the collector has work to do.
type object struct {
	next    *object
	payload [30]uint64
}

var cache struct {
	sync.Mutex
	slots [4096]*object
	at    int
}

func threadCPU() time.Duration {
	const clockThreadCPUTime = 3
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clockThreadCPUTime, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}

func step(list *object) *object {
	list = &object{next: list}
	state := uint64(1)
	for i := 0; i < 8000; i++ {
		state = state*6364136223846793005 + 1
		list.payload[i&15] = state
	}
	return list
}

// handle spends `work` of CPU time. A goroutine has no clock of its own, so it sums its thread's
// over short steps, and leaves out a step during which the runtime moved or preempted it.
func handle(work time.Duration) {
	var list *object
	for spent, steps := time.Duration(0), 0; spent < work; steps++ {
		if steps%8 == 0 {
			list = nil
		}
		before := threadCPU()
		list = step(list)
		if took := threadCPU() - before; took > 0 && took < 2*time.Millisecond {
			spent += took
		}
	}
	cache.Lock()
	cache.slots[cache.at] = list
	cache.at = (cache.at + 1) % len(cache.slots)
	cache.Unlock()
}

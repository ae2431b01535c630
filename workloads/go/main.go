// An open-loop service with a goroutine per request. `cgbench workload go-service` starts it.
package main

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Beyond this many open requests, arrivals wait in the schedule, where they cost no memory.
const mostOpen = 10000

type service struct {
	sync.Mutex
	start    time.Time
	end      time.Duration
	schedule *schedule
	open     map[uint64]time.Duration
	latency  histogram
}

func (s *service) generate(work time.Duration) {
	room := make(chan struct{}, mostOpen)
	for s.schedule.next() < s.end {
		time.Sleep(s.schedule.next() - time.Since(s.start))
		room <- struct{}{}
		s.Lock()
		id, arrival := s.schedule.planned, s.schedule.next()
		s.open[id] = arrival
		s.schedule.advance()
		s.Unlock()
		go func() {
			handle(work)
			s.Lock()
			s.latency.add(time.Since(s.start) - arrival)
			delete(s.open, id)
			s.Unlock()
			<-room
		}()
	}
}

func statusField(name string) string {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	return append(strings.Fields(rest), "")[0]
}

// An unfinished request weighs in with its age: its latency is at least that.
func (s *service) report(out io.Writer) {
	s.Lock()
	now, finished, rest := time.Since(s.start), s.latency.count, *s.schedule
	for _, arrival := range s.open {
		s.latency.add(now - arrival)
	}
	for ; rest.next() < now && rest.next() < s.end; rest.advance() {
		s.latency.add(now - rest.next())
	}
	h := &s.latency
	fmt.Fprintf(out, "requests=%d\nunfinished=%d\n", h.count, h.count-finished)
	if h.count > 0 {
		fmt.Fprintf(out, "mean_ms=%.4f\np50_ms=%.4f\np90_ms=%.4f\np99_ms=%.4f\np999_ms=%.4f\nmax_ms=%.4f\n",
			h.sum/float64(h.count)/1e6, h.quantile(0.5)/1e6, h.quantile(0.9)/1e6,
			h.quantile(0.99)/1e6, h.quantile(0.999)/1e6, float64(h.max)/1e6)
	}
	fmt.Fprintf(out, "os_threads=%s\npeak_rss_kb=%s\ngomaxprocs=%d\n",
		statusField("Threads"), statusField("VmHWM"), runtime.GOMAXPROCS(0))
}

func (s *service) awaitEnd(signals <-chan os.Signal) {
	for over := time.After(s.end); ; {
		select {
		case <-over:
			return
		case received := <-signals:
			if received != syscall.SIGUSR1 {
				return
			}
			s.Lock() // the timed window starts here
			s.latency = histogram{}
			s.Unlock()
		}
	}
}

func main() {
	rate := flag.Float64("rate", 70, "requests a second")
	work := flag.Duration("work", 5*time.Millisecond, "CPU time per request")
	arrivals := flag.String("arrivals", "poisson", "poisson, fixed or bursts")
	duration := flag.Duration("duration", 15*time.Second, "how long to run; 0 is until SIGTERM")
	seed := flag.Uint64("seed", 0, "of the schedule")
	flag.Parse()

	out := os.Stdout
	if path := os.Getenv("CGBENCH_METRICS"); path != "" {
		var err error
		if out, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644); err != nil {
			fmt.Fprintln(os.Stderr, "cgbench:", err)
			os.Exit(3)
		}
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGUSR1)
	s := &service{start: time.Now(), end: *duration, schedule: newSchedule(*seed, *arrivals, *rate), open: map[uint64]time.Duration{}}
	if s.end == 0 {
		s.end = math.MaxInt64 / 2
	}
	go s.generate(*work)
	if fd, err := strconv.Atoi(os.Getenv("CGBENCH_READY_FD")); err == nil {
		syscall.Write(fd, []byte{'r'})
	}
	s.awaitEnd(signals)
	s.report(out)
}

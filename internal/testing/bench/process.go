package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// cpuSeconds is the processor time that each process has used, as Linux reports it.
type cpuSeconds struct{ tidelta, postgres, kafka, engine float64 }

func (s *shop) cpu() cpuSeconds {
	used := cpuSeconds{
		postgres: cpuOfTree(os.Getenv("BENCH_POSTGRES_PID")),
		kafka:    cpuOfTree(os.Getenv("BENCH_KAFKA_PID")),
		engine:   cpuOfTree(os.Getenv("BENCH_SEARCH_PID")),
	}
	if s.running != nil {
		used.tidelta = cpuOfTree(strconv.Itoa(s.running.Process.Pid))
	}
	return used
}

func (c cpuSeconds) since(before cpuSeconds) cpuSeconds {
	return cpuSeconds{c.tidelta - before.tidelta, c.postgres - before.postgres, c.kafka - before.kafka, c.engine - before.engine}
}

func (c cpuSeconds) perDocument(documents int) string {
	return c.scaled("CPU µs a document", 1e6/float64(documents))
}

func (c cpuSeconds) percentOf(seconds float64) string { return c.scaled("% of a core", 100/seconds) }

func (c cpuSeconds) scaled(unit string, factor float64) string {
	return fmt.Sprintf("%s: tidelta %.1f, PostgreSQL %.1f, Kafka %.1f, engine %.1f",
		unit, c.tidelta*factor, c.postgres*factor, c.kafka*factor, c.engine*factor)
}

// stat returns the fields of /proc/PID/stat, starting with the process's state. The list is empty if the process is gone.
func stat(pid string) []string {
	text, _ := os.ReadFile("/proc/" + pid + "/stat")
	return strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
}

func alive(pid int) bool {
	fields := stat(strconv.Itoa(pid))
	return len(fields) > 0 && fields[0] != "Z"
}

// cpuOfTree returns the CPU seconds used by a process and by its children, whether running or ended.
func cpuOfTree(pid string) (seconds float64) {
	const (
		parent       = 1   // the position of the parent's pid among the fields that stat returns
		firstTime    = 11  // the position of the first CPU time
		times        = 4   // the number of CPU times: user and system, for the process and for its ended children
		ticksASecond = 100 // Linux's USER_HZ
	)
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		fields := stat(process.Name())
		if len(fields) < firstTime+times || process.Name() != pid && fields[parent] != pid {
			continue
		}
		for _, field := range fields[firstTime : firstTime+times] {
			ticks, _ := strconv.ParseFloat(field, 64)
			seconds += ticks / ticksASecond
		}
	}
	return seconds
}

func (s *shop) peakMegabytes() (float64, error) {
	peak := procValue(fmt.Sprintf("/proc/%d/status", s.running.Process.Pid), "VmHWM")
	kilobytes, err := strconv.ParseFloat(strings.TrimSuffix(peak, " kB"), 64)
	return kilobytes / 1024, err
}

func procValue(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

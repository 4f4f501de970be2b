package dispatcher

import (
	"context"
	"maps"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
)

// DomainLoad is a domain's share of the budget, and the demand on it.
type DomainLoad struct {
	Name          string `json:"name"`
	DspMaxThreads int    `json:"dspMaxThreads"`
	Active        int    `json:"active" doc:"Threads in use on this node."`
	Scheduled     int64  `json:"scheduled" doc:"Messages and timers that wait for a thread, in the whole cluster."`
}

// Domains lists every domain's load, by name.
func (d *Dispatcher) Domains(ctx context.Context) ([]DomainLoad, error) {
	scheduled, err := d.store.CountScheduled(ctx)
	if err != nil {
		return nil, err
	}
	_, shares := d.catalog.Current().SharesOf(d.profile)
	var loads []DomainLoad
	for _, name := range slices.Sorted(maps.Keys(shares)) {
		loads = append(loads, DomainLoad{name, shares[name], d.budget.inUse(name), scheduled[name]})
	}
	return loads, nil
}

type metrics struct{ accepted, closed *prometheus.CounterVec }

func newMetrics() metrics {
	return metrics{
		accepted: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "weir_messages_accepted_total", Help: "Messages that this node has stored.",
		}, []string{"domain"}),
		closed: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "weir_instances_closed_total", Help: "Instances that have ended on this node.",
		}, []string{"domain", "state"}),
	}
}

var (
	threadsMax    = prometheus.NewDesc("weir_threads_max", "A domain's dspMaxThreads.", []string{"domain"}, nil)
	threadsActive = prometheus.NewDesc("weir_threads_active", "Threads that a domain has in use on this node.", []string{"domain"}, nil)
)

// Collectors are the metrics of the dispatcher and its store.
func (d *Dispatcher) Collectors() []prometheus.Collector {
	threads := prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		_, shares := d.catalog.Current().SharesOf(d.profile)
		for domain, share := range shares {
			out <- prometheus.MustNewConstMetric(threadsMax, prometheus.GaugeValue, float64(share), domain)
			out <- prometheus.MustNewConstMetric(threadsActive, prometheus.GaugeValue, float64(d.budget.inUse(domain)), domain)
		}
	})
	return append(d.store.Collectors(), d.metrics.accepted, d.metrics.closed, threads)
}

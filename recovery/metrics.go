package recovery

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const scrapeTimeout = 5 * time.Second

var (
	itemsListed = prometheus.NewDesc("weir_recovery_items", "Items in the recovery list.", []string{"domain", "reason"}, nil)
	databaseUp  = prometheus.NewDesc("weir_database_up", "1 if Postgres answered this scrape.", nil, nil)
)

type cause struct {
	domain string
	reason Reason
}

// Collectors are the recovery list's metrics. They are the cluster's, the same on every node.
func (s *Service) Collectors() []prometheus.Collector {
	return []prometheus.Collector{prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
		defer cancel()
		counts, err := s.countByCause(ctx)
		up := 1.0
		if err != nil {
			up = 0
		}
		out <- prometheus.MustNewConstMetric(databaseUp, prometheus.GaugeValue, up)
		for c, count := range counts {
			out <- prometheus.MustNewConstMetric(itemsListed, prometheus.GaugeValue, float64(count), c.domain, string(c.reason))
		}
	})}
}

func (s *Service) countByCause(ctx context.Context) (map[cause]int64, error) {
	lines, reasons := s.lines(Filter{})
	waiting, err := s.store.CountWaiting(ctx, lines, s.catalog.Current().ProcessIDs(nil, ""))
	if err != nil {
		return nil, err
	}
	parked, err := s.store.CountParked(ctx, Filter{}.cutoff(s.catalog.Current().Recovery.StuckAfter))
	if err != nil {
		return nil, err
	}
	counts := map[cause]int64{}
	for i, count := range waiting {
		counts[cause{lines[i].Domain, reasons[i]}] += count
	}
	for _, p := range parked {
		counts[cause{p.Domain, Reason(p.Reason)}] += p.Count
	}
	return counts, nil
}

// CountByDomain is the length of each domain's recovery list.
func (s *Service) CountByDomain(ctx context.Context) (map[string]int64, error) {
	byCause, err := s.countByCause(ctx)
	counts := map[string]int64{}
	for c, count := range byCause {
		counts[c.domain] += count
	}
	return counts, err
}

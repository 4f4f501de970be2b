package alerts

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/weir-engine/weir/dehydration"
)

const (
	deliveryTimeout = 15 * time.Second
	// A channel that is down is tried for about a day, at intervals that double up to retryDelayMax.
	attemptsMax   = 300
	retryDelayMax = 5 * time.Minute
)

var errRemoved = errors.New("its channel is no longer in the settings")

// A notice is a folded alert as it is sent. Its ID is the same on every channel and attempt.
type notice struct {
	ID uuid.UUID `json:"id"`
	dehydration.FoldedAlert
	Text string `json:"text"` // one line, under the key that chat services show
}

// A delivery is a notice for one webhook, one recipient, or else the log. It names its channel,
// whose settings are read at each attempt, so that mending them is enough.
type delivery struct {
	Notice    notice `json:"notice"`
	Webhook   string `json:"webhook,omitempty"`
	Recipient string `json:"recipient,omitempty"`
}

func (delivery) Kind() string { return "alert" }

// InsertOpts keep a channel that hangs away from the workers of timers, and of the log.
func (d delivery) InsertOpts() river.InsertOpts {
	if d.Webhook == "" && d.Recipient == "" {
		return river.InsertOpts{}
	}
	return river.InsertOpts{Queue: dehydration.QueueAlerts, MaxAttempts: attemptsMax}
}

func (s *Service) deliveries(alert dehydration.FoldedAlert) []river.InsertManyParams {
	settings := s.settings()
	n := notice{ID: uuid.New(), FoldedAlert: alert, Text: headline(alert)}
	jobs := []river.InsertManyParams{{Args: delivery{Notice: n}}}
	for name := range settings.Webhooks {
		jobs = append(jobs, river.InsertManyParams{Args: delivery{Notice: n, Webhook: name}})
	}
	if settings.SMTP == nil {
		return jobs
	}
	for _, recipient := range address(&n, settings.To) {
		jobs = append(jobs, river.InsertManyParams{Args: delivery{Notice: n, Recipient: recipient}})
	}
	return jobs
}

type courier struct {
	river.WorkerDefaults[delivery]
	service *Service
}

func (*courier) Timeout(*river.Job[delivery]) time.Duration { return deliveryTimeout }

func (*courier) NextRetry(job *river.Job[delivery]) time.Time {
	return time.Now().Add(min(time.Second<<min(job.Attempt-1, 10), retryDelayMax))
}

func (c *courier) Work(ctx context.Context, job *river.Job[delivery]) (err error) {
	d, settings, secrets := job.Args, c.service.settings(), c.service.config.Secrets.OfNode()
	switch {
	case d.Webhook != "":
		err = post(ctx, c.service.config.HTTP, settings.Webhooks[d.Webhook], secrets, d.Notice)
	case d.Recipient != "":
		err = send(ctx, settings.SMTP, secrets, d.Notice, d.Recipient)
	default:
		slog.Warn("alert", d.Notice.attributes()...)
	}
	if err == nil {
		return nil
	}
	cause := secrets.Scrub(err.Error()) // River stores it
	log := slog.With("id", d.Notice.ID, "channel", d.Webhook+d.Recipient, "attempt", job.Attempt, "error", cause)
	if errors.Is(err, errRemoved) || job.Attempt >= job.MaxAttempts {
		log.Error("an alert was not delivered, and is given up")
		return river.JobCancel(errors.New(cause))
	}
	log.Warn("an alert was not delivered, and will be tried again")
	return errors.New(cause)
}

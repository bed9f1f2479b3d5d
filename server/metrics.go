package server

import (
	"bytes"
	"crypto/subtle"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/internal/version"
	"example.com/cubby/mail"
	"example.com/cubby/server/edge"
	"example.com/cubby/store"
)

const prometheusText = "text/plain; version=0.0.4; charset=utf-8"

// measured returns the HTTP handler. Only with a metrics token does it count
// requests and have /metrics, so that nobody else pays for them.
func (s *Server) measured() http.Handler {
	token := store.Hash(s.App.Config.HTTP.MetricsToken)
	if s.App.Config.HTTP.MetricsToken == "" {
		s.Edge.Handle(http.MethodGet, "/metrics", func(w http.ResponseWriter, r *http.Request) {
			s.Edge.Refuse(w, r, refusal.NotFound.Saying("Metrics are off.").Fixing("Have the operator set http.metrics_token."))
		})
		return s.Edge
	}
	counts := metrics.NewSet()
	s.smtp.Observe = func(code int) {
		counts.GetOrCreateCounter(fmt.Sprintf(`cubby_smtp_answers_total{code="%d"}`, code)).Inc()
	}
	s.Edge.Handle(http.MethodGet, "/metrics", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(store.Hash(edge.Bearer(r))), []byte(token)) == 0 {
			s.Edge.Refuse(w, r, refusal.Unauthorized.Fixing("Send http.metrics_token as a bearer token."))
			return
		}
		var page bytes.Buffer
		if err := s.writeGauges(&page); err != nil {
			s.Edge.Refuse(w, r, err)
			return
		}
		counts.WritePrometheus(&page)
		metrics.WriteProcessMetrics(&page)
		edge.Write(w, http.StatusOK, prometheusText, page.Bytes())
	})
	return counting(s.Edge, counts)
}

func (s *Server) writeGauges(w io.Writer) error {
	gauge := func(name string, value int64) { metrics.WriteGaugeUint64(w, "cubby_"+name, uint64(max(value, 0))) }
	flag := map[bool]int64{true: 1}
	db := s.App.DB
	gauge(fmt.Sprintf("build_info{version=%q}", version.String()), 1)
	gauge("disk_low", flag[db.LowDisk()])
	gauge("writes_failing", flag[db.Failing()])
	if free, err := store.FreeSpace(filepath.Dir(db.Path())); err == nil {
		gauge("disk_free_bytes", free)
	}
	if cert, _ := s.certs.Current(s.Ready.Domain); cert != nil {
		gauge("certificate_expiry_timestamp_seconds", cert.Leaf.NotAfter.Unix())
	}
	if visit := s.smtp.LastOutsider(); visit != nil {
		gauge("smtp_last_outside_connection_timestamp_seconds", visit.At.Unix())
	}
	return db.View(func(tx *store.Tx) error {
		total := mail.Total(tx)
		gauge("data_bytes", tx.Size())
		gauge("inboxes", int64(total.Inboxes))
		gauge("mails", int64(total.Messages))
		gauge("mail_bytes", total.StorageBytes)
		return nil
	})
}

// counting counts requests by their route's pattern: a path could hold a token.
func counting(next http.Handler, counts *metrics.Set) http.Handler {
	inFlight := counts.NewGauge("cubby_http_requests_in_flight", nil)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, answer := time.Now(), &statusWriter{w, http.StatusOK}
		inFlight.Inc()
		defer func() {
			inFlight.Dec()
			counts.GetOrCreateCounter(fmt.Sprintf(`cubby_http_requests_total{route=%q,status="%d"}`, r.Pattern, answer.status)).Inc()
			counts.GetOrCreatePrometheusHistogram(fmt.Sprintf(`cubby_http_request_duration_seconds{route=%q}`, r.Pattern)).UpdateDuration(began)
		}()
		next.ServeHTTP(answer, r)
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets streams reach the connection.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

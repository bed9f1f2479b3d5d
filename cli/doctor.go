package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/cubby/server/admin"
	"example.com/cubby/server/doctor"
)

type doctorCommand struct{ instanceFlags }

func (*doctorCommand) Help() string {
	return "A running server examines itself, with the settings that it started with. The exit code is 1 if a check failed."
}

func (c *doctorCommand) Run(e *env) error {
	cfg, err := c.existing()
	if err != nil {
		return err
	}
	findings, err := admin.Diagnose(e.ctx, cfg)
	if err != nil {
		return err
	}
	report := struct {
		OK       bool             `json:"ok"`
		Findings []doctor.Finding `json:"findings"`
	}{!slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Failed }), findings}
	err = e.print(report, func(w io.Writer) {
		for _, f := range findings {
			fmt.Fprintf(w, "%-8s %-12s %s\n", f.Level, f.Check, oneLine(f.Message))
			if f.Fix != "" {
				fmt.Fprintf(w, "%21s Fix: %s\n", "", oneLine(f.Fix))
			}
		}
	})
	if err == nil && !report.OK {
		return errors.New("some checks failed")
	}
	return err
}

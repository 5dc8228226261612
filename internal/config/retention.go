package config

import (
	"errors"
	"time"
)

// Retention says how long after its end an import's data is kept. It converts to retention.Policy.
type Retention struct {
	Files   time.Duration `name:"keep-files" env:"SLUICE_KEEP_FILES" default:"720h" help:"How long after an import's end its file is kept."`
	Reports time.Duration `name:"keep-reports" env:"SLUICE_KEEP_REPORTS" default:"720h" help:"How long the outcomes and errors of its rows are kept. They stay at least while it can be undone."`
}

// Validate names the bad settings.
func (r Retention) Validate() error {
	return errors.Join(positive("SLUICE_KEEP_FILES", r.Files), positive("SLUICE_KEEP_REPORTS", r.Reports))
}

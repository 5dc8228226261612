package importtype

import (
	"time"
	_ "time/tzdata" // Zones must not depend on what the machine has installed.

	"github.com/sluice/sluice/internal/cause"
)

// Zone loads a time zone by its IANA name, or gives a cause. It refuses the names that mean the machine's own zone.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return nil, cause.TimezoneUnknown.With("timezone", cause.Excerpt(name))
	}
	return zone, nil
}

package domains

import "github.com/weir-engine/weir/engine/faultpolicy"

// Policies are the fault policies in force for a version.
func (v *View) Policies(*Version) faultpolicy.Chain { return nil }

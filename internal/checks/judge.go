package checks

import (
	"slices"
)

// judge tries a resource, and makes notes of what the upgrade did not cause.
func judge(of target) trial {
	t := findCauses(compareWithBare(try(of)))
	// An update is no news beside a replacement that has yet to be fixed.
	isOpen := func(f Finding) bool { return !isKnown(of, f) }
	if slices.ContainsFunc(t.findings.of(NoReplacement).failures(), isOpen) {
		t.findings = t.findings.where(func(f Finding) bool { return f.Check != NoCloudCall })
	}
	return redact(t.finding(checkSecrets(t)...))
}

// compareWithBare marks the symptoms that the provider has without the shim too.
func compareWithBare(t trial) trial {
	if !slices.ContainsFunc(t.findings, func(f Finding) bool { return f.isSymptom }) {
		return t
	}
	// The program changes only as far as the new schema makes it.
	program := programOf(t.stored.Inputs)
	if len(t.schema.inputMisfits(program)) > 0 && t.program != nil {
		program = t.program
	}
	bare := askBare(t.target, program)
	t.panicked = t.panicked || bare.panicked
	t.findings = t.findings.editFailures(func(f Finding) Finding {
		f.isShared = f.isSymptom && bare.shows(f)
		return f
	})
	return t
}

// findCauses looks for another cause of the shared symptoms: the clock, a stand-in for a secret, or a made-up value.
// Being shared is not enough, since the bare provider shows most of what an upgrade breaks.
func findCauses(t trial) trial {
	if !slices.ContainsFunc(t.findings, func(f Finding) bool { return f.isShared }) {
		return t
	}
	if t.panicked && t.kit.config == nil && len(t.findings.of(Migrates)) > 0 {
		// A provider that lacks its client must not pass with nothing checked. One that panics only on a made-up value
		// has what it needs.
		mayLackClient := t.stored.origin == nil || compareWithBare(try(t.with(t.stored.emptied()))).panicked
		t.findings = withConfigureAdvice(t, mayLackClient)
		if mayLackClient {
			return t
		}
	}
	if t.stored.origin != nil {
		return blameMadeUpValues(t)
	}
	return blameStandIns(blameClock(t))
}

func withConfigureAdvice(t trial, mayLackClient bool) findings {
	return t.findings.editFailures(func(f Finding) Finding {
		if f.Check != Migrates {
			return f
		}
		f.Advice = t.kit.configureAdvice()
		if mayLackClient {
			f.Path = ""
			f.Problem += "\nit may need the client that its Configure makes"
		}
		return f
	})
}

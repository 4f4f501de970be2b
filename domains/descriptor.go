package domains

import (
	"maps"
	"slices"

	"github.com/weir-engine/weir/engine/compile"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/problem"
)

const descriptorFile = "deploy.yaml"

// descriptor is what deploy.yaml says, by process name. The zero value holds the defaults.
type descriptor map[string]processOptions

type processOptions struct {
	group        string
	minimalAudit bool
	partners     map[string]Partner // by partner link
}

func readDescriptor(data []byte, compiled compile.Result) (descriptor, []problem.Finding) {
	processes := map[string]*model.Process{}
	for _, process := range compiled.Processes {
		processes[process.Name] = process
	}
	names := listed(slices.Sorted(maps.Keys(processes)))
	described := descriptor{}
	root := readYAML(descriptorFile, data)
	root.read(fields{"processes": func(s setting) {
		for _, entry := range s.members() {
			// With errors, it may be one that did not compile.
			if processes[entry.key] == nil && len(compiled.Errors) == 0 {
				entry.report("unknown_process", "the bundle has no process %q; it has %s", entry.key, names)
			}
			described[entry.key] = readProcessOptions(entry, processes[entry.key])
		}
	}})
	return described, root.file.findings
}

// readProcessOptions checks partners against process, unless that is nil.
func readProcessOptions(s setting, process *model.Process) (options processOptions) {
	s.read(fields{
		"group": func(s setting) { options.group = s.name("group") },
		"audit": func(s setting) {
			level, ok := s.text()
			if options.minimalAudit = level == "minimal"; ok && level != "full" && !options.minimalAudit {
				s.report("bad_value", "audit is %q; it must be full or minimal", level)
			}
		},
		"partners": func(s setting) {
			options.partners = map[string]Partner{}
			links := calledLinks(process)
			for _, partner := range s.members() {
				if _, found := slices.BinarySearch(links, partner.key); !found && process != nil {
					partner.report("unknown_partner_link", "process %s has no partner link %q with a partnerRole; it has %s",
						process.Name, partner.key, listed(links))
				}
				options.partners[partner.key] = readPartner(partner)
			}
		},
	}, "keepClosed")
	return options
}

// calledLinks names, in order, the links that have a partner to call.
func calledLinks(process *model.Process) (names []string) {
	if process == nil {
		return nil
	}
	for _, link := range process.PartnerLinks {
		if link.PartnerRole != "" {
			names = append(names, link.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

package main

import (
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/api/rest"
)

func newApplyCommand(s *session) *cobra.Command {
	var file string
	var dryRun bool
	cmd := verb("apply -f weir.yaml", "Set the cluster's settings, all or nothing", 0, func([]string) error {
		if file == "" {
			return errors.New("name the settings with -f FILE, or -f - for the standard input")
		}
		settings, err := readData("@" + file)
		if err != nil {
			return err
		}
		return show(s, applyRequest(file, settings, dryRun), func(applied rest.Applied) {
			for _, change := range applied.Changes {
				s.say("%s", change)
			}
			s.warn(applied.Warnings)
			switch {
			case len(applied.Changes) == 0:
				s.say("The settings are as the file has them already.")
			case dryRun:
				s.say("A dry run: nothing was changed.")
			default:
				s.say("Applied.")
			}
		})
	})
	cmd.Flags().StringVarP(&file, "file", "f", "", "the settings")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show the difference")
	return cmd
}

func applyRequest(file string, settings []byte, dryRun bool) client.Request {
	return client.Request{
		Method: http.MethodPut, Path: []string{"settings"}, Body: settings,
		Query:  map[string]string{"file": file, "dryRun": ifSet(dryRun)},
		Header: map[string]string{"Content-Type": "application/yaml"},
	}
}

package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/api/rest"
	"github.com/weir-engine/weir/domains"
)

func newDeployCommand(s *session) *cobra.Command {
	var domain, name string
	cmd := verb("deploy PATH", "Deploy a folder, a zip or jar, or one .bpel file", 1, func(args []string) error {
		upload, _, err := domains.ReadBundle(args[0])
		if err != nil {
			return err
		}
		if name == "" && upload.File == "" {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			name = strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".zip"), ".jar")
		}
		err = show(s, deployRequest(domain, name, upload), func(d domains.Deployed) {
			printFindings(s.notes, locate(args[0], asWarnings(d.Warnings)))
			s.say("Deployed %s version %d in domain %s: %s", d.Name, d.Version, domain, strings.Join(d.Processes, ", "))
		})
		if refusal, ok := errors.AsType[*rest.Problem](err); ok {
			locate(args[0], refusal.Errors)
		}
		return err
	})
	cmd.Flags().StringVar(&name, "name", "", "the deployment's name (default: the folder's or zip's, or a single file's process's)")
	return domainFlag(cmd, &domain)
}

func deployRequest(domain, name string, upload domains.Upload) client.Request {
	request := client.Post(upload.Data, "domains", domain, "deployments")
	request.Query = map[string]string{"name": name, "file": upload.File}
	request.Header = map[string]string{"Content-Type": "application/zip"}
	if upload.File != "" {
		request.Header["Content-Type"] = "application/xml"
	}
	return request
}

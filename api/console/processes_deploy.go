package console

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/problem"
)

func uploadBundle(v *visit) (outcome, error) {
	file, header, err := v.gin.Request.FormFile("bundle")
	if err != nil {
		return outcome{}, problem.New(problem.Malformed, "no_bundle", "no file was chosen; choose a .bpel, .zip or .jar")
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return outcome{}, err
	}
	domain := v.gin.PostForm("domain")
	request := client.Post(data, "domains", domain, "deployments")
	request.Query, request.Header = map[string]string{"name": strings.TrimSpace(v.gin.PostForm("name"))}, map[string]string{"Content-Type": "application/zip"}
	if extension := strings.ToLower(path.Ext(header.Filename)); extension != ".zip" && extension != ".jar" {
		request.Query["file"], request.Header["Content-Type"] = header.Filename, "application/xml"
	}
	deployed, err := call[domains.Deployed](v, request)
	if err != nil {
		return outcome{}, err
	}
	notice := fmt.Sprintf("Deployed %s as version %d.", deployed.Name, deployed.Version)
	if n := len(deployed.Warnings); n > 0 {
		notice += fmt.Sprintf(" Warning 1 of %d: %s", n, deployed.Warnings[0])
	}
	return outcome{pathOf("processes", domain, deployed.Processes[0]), notice}, nil
}

// toDeployment is a POST to the deployment that a form names, with the form's given fields as its query.
func (v *visit) toDeployment(under []string, fields ...string) client.Request {
	request := client.Post(nil, append([]string{"domains", v.gin.Param("domain"), "deployments", v.gin.PostForm("deployment")}, under...)...)
	request.Query = map[string]string{}
	for _, field := range fields {
		request.Query[field] = v.gin.PostForm(field)
	}
	return request
}

func retireDeployment(v *visit) (outcome, error) {
	retired, err := call[domains.Deployment](v, v.toDeployment([]string{"retire"}))
	return outcome{notice: fmt.Sprintf("Retired %s. No new instances start, and open ones carry on.", retired.Name)}, err
}

func activateVersion(v *visit) (outcome, error) {
	active, err := call[domains.Deployment](v, v.toDeployment([]string{"activate"}, "version"))
	return outcome{notice: fmt.Sprintf("New instances start on version %d of %s.", active.Version, active.Name)}, err
}

func deleteDeployment(v *visit) (outcome, error) {
	request := v.toDeployment(nil, "force")
	request.Method = http.MethodDelete
	_, err := v.do(request)
	return outcome{"/processes", fmt.Sprintf("Deleted %s.", v.gin.PostForm("deployment"))}, err
}

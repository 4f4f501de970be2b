package acceptance

import (
	"fmt"
	"strings"
)

// process makes a process that starts on the operation "start", runs the activities in sequence,
// and may call a partner at url. Its correlation set is the message's id.
func process(name, url string, activities ...string) string {
	return bareProcess(name, url, `<sequence>`+starting("start", "yes")+strings.Join(activities, "")+`</sequence>`)
}

func bareProcess(name, url, activity string) string {
	if url == "" {
		url = "http://127.0.0.1:1"
	}
	return fmt.Sprintf(`<process name="%s" targetNamespace="urn:test"
		xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
		xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:w="urn:weir:1" xmlns:t="urn:test">
	<partnerLinks>
		<partnerLink name="client" myRole="service" w:binding="rest"/>
		<partnerLink name="partner" partnerRole="service" w:binding="rest" w:format="xml" w:url="%s"/>
	</partnerLinks>
	<variables>
		<variable name="first" type="xsd:anyType"/>
		<variable name="later" type="xsd:anyType"/>
		<variable name="answer" type="xsd:anyType"/>
	</variables>
	<correlationSets><correlationSet name="byId" w:key="id"/></correlationSets>
	%s
</process>`, name, url, activity)
}

func starting(operation, initiate string) string {
	return fmt.Sprintf(`<receive partnerLink="client" operation="%s" variable="first" createInstance="yes">
		<correlations><correlation set="byId" initiate="%s"/></correlations></receive>`, operation, initiate)
}

const correlated = `<correlations><correlation set="byId"/></correlations>`

func receive(operation string) string {
	return fmt.Sprintf(`<receive partnerLink="client" operation="%s" variable="later">%s</receive>`, operation, correlated)
}

func invoke(operation, variable string) string {
	return fmt.Sprintf(`<invoke name="%s" partnerLink="partner" operation="%[1]s" inputVariable="%s" outputVariable="answer"/>`, operation, variable)
}

// reply answers the message that started the instance.
func reply(variable string) string {
	return fmt.Sprintf(`<reply partnerLink="client" operation="start" variable="%s"/>`, variable)
}

func wait(seconds int) string { return fmt.Sprintf(`<wait><for>'PT%dS'</for></wait>`, seconds) }

func forever(activities ...string) string {
	return `<while><condition>true()</condition><sequence>` + strings.Join(activities, "") + `</sequence></while>`
}

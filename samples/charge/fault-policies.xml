<faultPolicies xmlns="http://schemas.oracle.com/bpel/faultpolicy" xmlns:bpelx="http://schemas.oracle.com/bpel/extension">
  <faultPolicy id="Patient">
    <Conditions>
      <faultName name="bpelx:remoteFault">
        <condition><action ref="again"/></condition>
      </faultName>
      <faultName name="bpelx:bindingFault">
        <condition><test>$fault.code = "402"</test><action ref="ask"/><alert ref="tell"/></condition>
      </faultName>
    </Conditions>
    <Alerts>
      <Alert id="tell"><log/></Alert>
    </Alerts>
    <Actions>
      <Action id="again">
        <retry>
          <retryCount>3</retryCount>
          <retryInterval>1</retryInterval>
          <exponentialBackoff/>
          <retryFailureAction ref="ask"/>
        </retry>
      </Action>
      <Action id="ask"><humanIntervention/></Action>
    </Actions>
  </faultPolicy>
</faultPolicies>

<faultPolicyBindings xmlns="http://schemas.oracle.com/bpel/faultpolicy">
  <reference faultPolicy="Patient"><name>bank</name></reference>
</faultPolicyBindings>

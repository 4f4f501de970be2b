"""Calls the Quote sample and the Adder through zeep, a SOAP client that knows nothing of Weir."""
import sys

import requests
import zeep
from zeep.wsse.username import UsernameToken

url, token = sys.argv[1:]
session = requests.Session()
session.trust_env = False
session.auth = ("any", token)


def connect(process):
    return zeep.Client(f"{url}/soap/default/{process}/client?wsdl", transport=zeep.Transport(session=session))


quote, adder = connect("Quote"), connect("Adder")
print("sum", adder.service.add(a=2, b=3, _soapheaders={"trace": "z"}).body.sum)

session.auth, quote.wsse = None, UsernameToken("any", token)
line = {"sku": "kettle", "quantity": 2, "price": "12.5"}
print("total", quote.service.price(customer="Zoë", line=[line, line]).total)
try:
    quote.service.price(customer="Zoë", line=[dict(line, quantity=0)])
except zeep.exceptions.Fault as fault:
    refusal = quote.get_element("{urn:weir:samples:quote}refusal").parse(fault.detail[0], quote.wsdl.types)
    print("fault", fault.message.split(":")[0], refusal.reason)

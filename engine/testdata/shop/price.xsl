<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:t="urn:test">
  <xsl:param name="each" select="1"/>
  <xsl:param name="t:extra" select="0"/>
  <xsl:template match="/t:order"><t:total><xsl:value-of select="count * $each + $t:extra"/></t:total></xsl:template>
  <xsl:template match="/id"><xsl:message terminate="yes">not an order</xsl:message></xsl:template>
</xsl:stylesheet>

<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:q="urn:weir:samples:quote">
  <xsl:template match="/q:basket">
    <q:quote>
      <xsl:copy-of select="q:customer"/>
      <q:total><xsl:apply-templates select="q:line[1]"/></q:total>
      <xsl:copy-of select="q:line/q:sku"/>
    </q:quote>
  </xsl:template>

  <!-- Each line adds its amount, and passes the sum to the next. -->
  <xsl:template match="q:line">
    <xsl:param name="before" select="0"/>
    <xsl:variable name="sum" select="$before + q:quantity * q:price"/>
    <xsl:apply-templates select="following-sibling::q:line[1]">
      <xsl:with-param name="before" select="$sum"/>
    </xsl:apply-templates>
    <xsl:if test="not(following-sibling::q:line[1])"><xsl:value-of select="format-number($sum, '0.00')"/></xsl:if>
  </xsl:template>
</xsl:stylesheet>

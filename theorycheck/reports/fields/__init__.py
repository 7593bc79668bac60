"""Each result as it stands in JSON. Only a claim and a verdict spell their own fields, which stored evidence shares."""

Fields = dict[str, object]

"""The report page, which assembles what explanations, rules and models draw of themselves."""

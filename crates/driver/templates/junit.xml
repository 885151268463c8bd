<?xml version="1.0" encoding="UTF-8"?>
{%- let time = format!("{:.3}", self.seconds) %}
<testsuites name="sudoku-audit" tests="{{ cases.len() }}" failures="{{ self.count("failure") }}" errors="{{ self.count("error") }}" time="{{ time }}">
  <testsuite name="sudoku-audit" tests="{{ cases.len() }}" failures="{{ self.count("failure") }}" errors="{{ self.count("error") }}" skipped="{{ self.count("skipped") }}" time="{{ time }}">
  {%- for case in cases %}
    <testcase classname="sudoku-audit" name="{{ case.name }}">
    {%- if let Some(fault) = case.fault %}
      <{{ fault }} message="{{ case.message }}">{{ case.details }}</{{ fault }}>
    {%- else if !case.details.is_empty() %}
      <system-out>{{ case.details }}</system-out>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
</testsuites>


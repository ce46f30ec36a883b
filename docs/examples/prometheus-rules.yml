groups:
  - name: tooldexd
    rules:
      - alert: TooldexMalware
        expr: tooldexd_servers_with_malware > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has an MCP server with known malware."
          description: "`tooldexctl status` there names it, and says how to go back."
      - alert: TooldexNotAudited
        expr: tooldexd_gaps{kind="not_audited"} > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "Malware on {{ $labels.instance }} would go unnoticed, as OSV has not answered."
          description: "Set `advisories = true` there. `tooldexctl audit` says why a check fails."
      - alert: TooldexSecurityChangeUnreviewed
        expr: tooldexd_unreviewed_age_seconds{severity="security"} > 3600
        labels: {severity: critical}
        annotations:
          summary: "A security change on {{ $labels.instance }} has waited for over an hour."
          description: "`tooldexctl status` there gives the diff to read."
      - alert: TooldexServersOverdue
        expr: tooldexd_servers_overdue > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has servers whose changes would go unnoticed."
          description: "`tooldexctl gaps` there says why, and what to do."
      - alert: TooldexGuardNotInForce
        expr: tooldexd_guard_problems > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The guard on {{ $labels.instance }} is installed and not in force."
          description: "`tooldexctl guard status` there gives the cause."
      - alert: TooldexNotWorking
        expr: tooldexd_problems > 0 or tooldexd_paused == 1 or tooldexd_outbox_age_seconds > 3600
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "tooldexd on {{ $labels.instance }} is paused, or cannot work or deliver."
          description: "`tooldexctl doctor` there gives the cause."
      # A laptop is off for a weekend, so `up == 0` alone would fire all the time.
      - alert: TooldexSilent
        expr: max_over_time(up{job="tooldexd"}[4d]) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not answered for four days."
          description: "No other alert can fire for it. Run `tooldexctl doctor` there."

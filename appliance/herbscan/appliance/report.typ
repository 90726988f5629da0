// One result or qualification a page. `data`, the page style and the plots come from herbscan.models.pdf.
#let w = data.words
#let tones = (pass: good, confirm: caution, fail: bad, measured: accent, recognised: accent, unknown: rgb("#5b4a9e"))
#let tone(outcome) = tones.at(outcome, default: muted)

#let mark(outcome, size) = box(width: size, height: size, baseline: 15%, {
  let fill = tone(outcome)
  let pen = (paint: white, thickness: size / 9, cap: "round", join: "round")
  let trace(..points) = place(curve(stroke: pen, curve.move(points.at(0)), ..points.pos().slice(1).map(curve.line)))
  let sign(symbol, dy: 0pt) = place(center + horizon, dy: dy, text(white, size * 0.6, weight: "bold", symbol))
  if outcome == "confirm" {
    place(polygon(fill: fill, (50%, 0%), (100%, 95%), (0%, 95%)))
    sign("!", dy: size / 9)
  } else if outcome == "fail" {
    place(rect(width: 100%, height: 100%, radius: size / 8, fill: fill))
    trace((30%, 30%), (70%, 70%))
    trace((70%, 30%), (30%, 70%))
  } else if outcome == "unknown" {
    place(polygon(fill: fill, (50%, 0%), (100%, 50%), (50%, 100%), (0%, 50%)))
    sign("?")
  } else {
    place(circle(radius: size / 2, fill: fill))
    if outcome == "pass" { trace((27%, 52%), (44%, 69%), (74%, 34%)) }
    else if outcome in tones { sign("i") }
    else { trace((28%, 50%), (72%, 50%)) }
  }
})

#let stamp(title, note, colour) = box(stroke: 0.7pt + colour, inset: (x: 5pt, y: 4pt), radius: 2pt,
  text(8pt)[#text(colour, weight: "bold", title) #h(4pt) #note])

#let letterhead(title, number) = {
  grid(columns: (1fr, auto), column-gutter: 18pt,
    {
      if data.lab_name == "" { text(12pt, muted, w.no_lab_name) } else { text(13pt, weight: "bold", breakable(data.lab_name)) }
      for part in data.lab_address { linebreak(); text(8.5pt, muted, breakable(part)) }
    },
    align(right)[#text(18pt, accent, weight: "bold", title) \ #number],
  )
  v(-3pt)
  line(length: 100%, stroke: 1.2pt + accent)
}

#let headline(outcome, title, explanation) = block(width: 100%, fill: tone(outcome).lighten(92%), inset: 10pt, radius: 3pt,
  grid(columns: (auto, 1fr), column-gutter: 11pt, align: horizon, mark(outcome, 27pt),
    [#text(15pt, tone(outcome), weight: "bold", upper(title)) \ #breakable(explanation)]))

#let signatures(end) = {
  v(17pt)
  grid(columns: (1fr, 1fr), column-gutter: 30pt,
    ..(w.tested_by, w.reviewed_by).map(who => block(width: 100%, stroke: (top: 0.5pt + muted), inset: (top: 4pt), who)))
  align(center)[— #end —]
}

#let gauge(line) = box(width: 100%, height: 7pt, {
  let g = line.gauge
  let fill = if line.verdict == none { accent } else { tone(line.verdict) }
  let span(from, to, height, fill) = place(horizon + left, dx: from * 100%, rect(width: (to - from) * 100%, height: height, fill: fill))
  span(0, 1, 1pt, rule)
  if line.verdict != none {
    span(if g.limit_low == none { 0 } else { g.limit_low }, if g.limit_high == none { 1 } else { g.limit_high }, 8pt, good.lighten(85%))
  }
  span(g.low, g.high, 3pt, fill.lighten(35%))
  for bound in (g.limit_low, g.limit_high) { if bound != none { span(bound - 0.004, bound + 0.004, 10pt, ink) } }
  place(horizon + left, dx: g.value * 100% - 2.4pt, circle(radius: 2.4pt, fill: fill))
})

#show: page-style.with(title: data.title, language: data.language)

#for r in data.results {
  let marks = (if r.simulated { w.simulated }, if r.draft { w.draft }, if r.unchecked { w.unchecked }).filter(it => it != none)
  set page(footer: page-footer((w.result_number + " " + r.id, ..marks, r.software).join("  ·  "), data.language))

  letterhead(w.title, [#w.result_number *#r.id*])
  block(above: 7pt, {
    if r.simulated { stamp(w.simulated, w.simulated_note, caution); h(5pt) }
    if r.draft { stamp(w.draft, w.draft_note, muted); h(5pt) }
    if r.unchecked { stamp(w.unchecked, w.unchecked_note, caution) }
  })

  facts(
    (w.sample, text(weight: "bold", breakable(r.sample_id))), (w.tested, r.tested),
    (w.method, breakable(r.method)), (w.issued, data.issued),
    (w.instrument, breakable(r.instrument)), (w.scans, r.scans),
    ..if r.reference_procedure != "" { ((w.reference_procedure, breakable(r.reference_procedure)),) },
    ..if r.domain_score != "" { ((w.domain_score, [#r.domain_score #text(muted)[(#w.domain_rule)]]),) },
  )

  headline(r.outcome, r.headline, r.explanation)
  if r.cautions.len() > 0 { block(above: 6pt, text(8.5pt, caution, r.cautions.join(" "))) }

  if r.origin != "" or r.declared != "" {
    heading(w.origin)
    facts(
      ..if r.origin != "" { ((w.found_origin, [*#breakable(r.origin)* \ #w.probability #r.probability]),) },
      ..if r.declared != "" {
        let agreement = w.at(r.agreement)
        ((w.declared_origin, [#breakable(r.declared) \ #if r.agreement == "inconsistent" { text(bad, strong(agreement)) } else { agreement }]),)
      },
    )
  }

  if r.contents.len() > 0 {
    heading[#w.contents #text(8.5pt, muted, weight: "regular")[(#r.basis)]]
    let limited = r.contents.any(line => line.limit != "")
    table(
      columns: (1fr, auto, auto, auto, 27mm, auto, auto),
      align: (left, right, left, center, left, center, left).map(side => side + horizon),
      table.header(w.content, w.result, w.unit, w.interval, [], if limited { w.limit }, if limited { w.verdict }),
      ..r.contents.map(line => (
        [*#breakable(line.name)* #h(3pt) #text(8pt, muted, breakable(line.label))], strong(line.value), line.unit,
        line.interval, gauge(line), line.limit,
        if line.verdict != none [#mark(line.verdict, 8pt) #w.at(line.verdict)],
      )).flatten(),
    )
  }
  if r.notes.len() > 0 { block(above: 6pt, text(8pt, r.notes.join(" "))) }

  heading(w.spectrum)
  v(2pt)
  let legend = if r.plot.lines.len() <= 6 { r.scan_names } else { () }
  plot(r.plot, height: 37mm, line-names: legend, band-name: w.normal_band)

  block(breakable: false, width: 100%, above: 4pt, text(8pt)[
    #text(accent, strong(w.gates)) #h(4pt) #r.gates.map(((names, finding)) => [#box(text(muted, names)) #finding]).join(h(7pt))
  ])

  block(breakable: false, width: 100%, {
    set text(7.5pt, muted)
    if r.contents.any(line => line.limit != "") [#w.decision_rule ]
    [#w.scope ]
    if r.declared != "" { w.declared_note }
    block(above: 6pt)[#w.method_hash #text(7pt, font: "DejaVu Sans Mono", r.method_sha256)]
    signatures(w.end)
  })
}

#for q in data.qualifications {
  set page(footer: page-footer(
    (w.record_number + " " + q.id, if q.simulated { w.simulated }, q.software).filter(it => it != none).join("  ·  "),
    data.language,
  ))

  letterhead(w.qualification_title, [#w.record_number *#q.id*])
  if q.simulated { block(above: 7pt, stamp(w.simulated, w.practice_note, caution)) }

  facts(
    (w.instrument, strong(breakable(q.instrument))), (w.tested, q.tested),
    ..if "plot" in q { ((w.range, q.range),) }, (w.issued, data.issued),
    ..if "plot" in q {
      ((w.wavelength_standard, breakable(q.wavelength_standard)), (w.grey_standards, breakable(q.grey_standards)))
    },
  )

  headline(if q.outcome == "passed" { "pass" } else { "fail" }, w.at(q.outcome), q.explanation)

  if "plot" in q {
    table(
      columns: (1.5fr, 1fr, auto, 1fr, auto), inset: (x: 4pt, y: 3.4pt),
      align: (left, left, right, center, left).map(side => side + horizon),
      table.header(w.test, w.where, w.found, w.tolerance, w.verdict),
      ..q.lines.map(line => (
        line.cells.at(0), line.cells.at(1), strong(line.cells.at(2)), line.cells.at(3),
        if line.passed [#mark("pass", 8pt) #w.passed] else [#mark("fail", 8pt) #text(bad, strong(w.failed))],
      )).flatten(),
    )
    if q.notes.len() > 0 { block(above: 6pt, text(8pt, q.notes.join(" "))) }
    heading(w.spectrum)
    v(2pt)
    plot(q.plot, height: 36mm, line-names: q.line_names)
  }

  block(breakable: false, width: 100%, {
    set text(7.5pt, muted)
    if "plot" in q { w.qualification_how }
    signatures(w.end_of_record)
  })
}

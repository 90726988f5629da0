// Each sheet is a result, a lot's certificate, the library or a qualification, in its own language. `data`, the page style and the plots come from herbscan.models.common.pdf.
#let tones = (pass: good, confirm: caution, fail: bad, measured: accent, recognised: accent, review: rgb("#5b4a9e"), unknown: rgb("#5b4a9e"))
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
  } else if outcome in ("review", "unknown") {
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

#let logo = if data.logo.len() > 0 { bytes(data.logo) }

#let letterhead(w, title, number) = {
  let picture = if logo != none {
    context {
      let size = measure(image(logo, height: 12mm))
      pad(right: 10pt, if size.width > 42mm { image(logo, width: 42mm) } else { image(logo, height: 12mm) })
    }
  }
  grid(columns: (auto, 1fr, auto), align: horizon, picture,
    {
      if data.lab_name == "" { text(12pt, muted, w.no_lab_name) } else { text(13pt, weight: "bold", breakable(data.lab_name)) }
      for part in data.lab_address { linebreak(); text(8.5pt, muted, breakable(part)) }
    },
    pad(left: 18pt, align(right)[#text(18pt, accent, weight: "bold", title) \ #number]),
  )
  v(-3pt)
  line(length: 100%, stroke: 1.2pt + accent)
}

// What heads each sheet of a report: its number, its marks, and how it differs from the version before.
#let report-head(w, title, r) = {
  letterhead(w, title, strong(r.number))
  let colours = (caution: caution, muted: muted, bad: bad)
  if r.stamps.len() > 0 {
    block(above: 7pt, par(leading: 4pt, r.stamps.map(own => stamp(own.title, own.note, colours.at(own.tone))).join(h(4pt, weak: true))))
  }
  if r.changes.len() > 0 {
    block(above: 7pt, stroke: (left: 1.5pt + accent), inset: (left: 6pt, y: 2pt), text(8pt, r.changes.map(breakable).join(linebreak())))
  }
}

#let report-footer(r, language, ..more) = page-footer(
  (r.number, ..r.stamps.map(own => own.title), ..more.pos()).join("  ·  "), language)

#let headline(outcome, title, explanation) = block(width: 100%, fill: tone(outcome).lighten(92%), inset: 10pt, radius: 3pt,
  grid(columns: (auto, 1fr), column-gutter: 11pt, align: horizon, mark(outcome, 27pt),
    [#text(15pt, tone(outcome), weight: "bold", upper(title)) \ #breakable(explanation)]))

// An electronic signature where there is one, and otherwise a line to sign on.
#let signatures(w, end, tested-by: none, signed-by: none) = {
  if tested-by == none or signed-by == none { v(14pt) }
  let sign(stated, blank) = block(width: 100%, stroke: (top: 0.5pt + muted), inset: (top: 4pt),
    if stated == none { blank } else { text(8pt, ink, breakable(stated)) })
  grid(columns: (1fr, 1fr), column-gutter: 30pt, sign(tested-by, w.tested_by), sign(signed-by, w.reviewed_by))
  align(center)[— #end —]
}

#let hashes(..named) = block(above: 6pt, grid(columns: 2, column-gutter: 6pt, row-gutter: 4pt,
  ..named.pos().map(((name, digits)) => (name, text(7pt, font: "DejaVu Sans Mono", digits))).flatten()))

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

// Each feature's value on a gauge, whose shaded middle is the normal range.
#let feature-table(w, drawn) = {
  set text(8pt)
  let cells(line) = {
    let fill = if line.is_outside { bad } else { accent }
    let gauge = box(width: 100%, height: 6pt, {
      place(horizon + left, rect(width: 100%, height: 0.6pt, fill: rule))
      place(horizon + left, dx: drawn.margin * 100%, rect(width: (1 - 2 * drawn.margin) * 100%, height: 6pt, fill: accent.lighten(80%)))
      if line.place != none { place(horizon + left, dx: line.place * 100% - 2.2pt, circle(radius: 2.2pt, fill: fill)) }
    })
    (breakable(line.name), text(if line.is_outside { bad } else { ink }, weight: "bold", line.value), gauge, text(muted, line.normal))
  }
  grid(columns: (1fr, 1fr), column-gutter: 6mm, ..drawn.features.chunks(calc.ceil(drawn.features.len() / 2)).map(lines =>
    table(columns: (1fr, auto, 20mm, auto), inset: (x: 3pt, y: 2.8pt), align: (left, right, left, center).map(side => side + horizon),
      table.header(w.feature, w.value, [], w.normal_range), ..lines.map(cells).flatten())))
  if drawn.note != "" { block(above: 4pt, text(muted, drawn.note)) }
}

// What one instrument measured. A narrow plot has its legend on a line of its own.
#let picture(w, drawn, is-narrow: false) = block(breakable: false, width: 100%, {
  let title = if "plot" in drawn { w.spectrum } else { w.measurements }
  heading[#title #if drawn.instrument != "" { text(8.5pt, muted, weight: "regular")[(#drawn.instrument)] }]
  if "plot" in drawn {
    let legend = if drawn.scan_names.len() <= (if is-narrow { 3 } else { 6 }) { drawn.scan_names } else { () }
    if is-narrow { v(9pt) }
    plot(drawn.plot, height: 24mm, line-names: legend, band-name: if not is-narrow { w.normal_band } else { w.normal })
  } else {
    feature-table(w, drawn)
    v(7pt)
  }
})

#let result-sheet(w, r, language) = {
  set page(footer: report-footer(r, language, w.result_number + " " + r.id, r.software))
  report-head(w, w.title, r)

  facts(
    (w.sample, text(weight: "bold", breakable(r.sample_id))), (w.result_number, r.id), (w.issued, data.issued),
    ..r.facts.map(((name, fact)) => (name, breakable(fact))),
  )

  headline(if r.is_muted { "invalid" } else { r.outcome }, r.headline, r.explanation)
  if r.cautions != "" { block(above: 6pt, text(8.5pt, caution, breakable(r.cautions))) }

  if r.lines.len() > 0 {
    block(above: 8pt, grid(columns: (10pt, 19mm, 1fr), column-gutter: 5pt, row-gutter: 6.5pt, ..r.lines.map(line => (
      if line.mark == none { align(center, text(muted)[–]) } else { place(dy: -1pt, mark(line.mark, 9pt)) },
      text(muted, weight: "bold", line.title),
      {
        let found = breakable(line.text)
        if line.is_adverse { text(tone(line.mark), weight: "bold", found) } else { found }
        if line.detail != "" { linebreak(); text(8pt, muted, breakable(line.detail)) }
      },
    )).flatten()))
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
        if line.verdict != none [#mark(line.verdict, 8pt) #line.verdict_text],
      )).flatten(),
    )
  }
  if r.notes != "" { block(above: 6pt, text(8pt, r.notes)) }

  let across = if r.pictures.all(one => "plot" in one) { calc.min(r.pictures.len(), 2) } else { 1 }
  block(above: 11pt, grid(columns: (1fr,) * across, column-gutter: 6mm, row-gutter: 11pt,
    ..r.pictures.map(one => picture(w, one, is-narrow: across > 1))))
  if r.departure != none {
    heading(w.departure)
    plot(r.departure, height: 29mm, line-names: (w.departure_line, w.departure_marked), band-name: w.normal_band)
  }

  block(breakable: false, width: 100%, above: 4pt, text(8pt)[
    #text(accent, strong(w.gates)) #h(4pt) #r.gates.map(((names, finding)) => [#box(text(muted, names)) #h(2pt) #breakable(finding)]).join(h(7pt))
  ])
  if r.history.len() > 0 {
    block(width: 100%, text(8pt)[#text(accent, strong(w.history)) \ #r.history.map(breakable).join(linebreak())])
  }

  block(breakable: false, width: 100%, {
    set text(7.5pt, muted)
    if r.lines.len() > 0 [#w.decision_rule ]
    [#w.scope ]
    if r.has_details { w.declared_note }
    hashes((w.method_hash, r.method_sha256), ..if r.record_sha256 != none { ((w.record_hash, r.record_sha256),) })
    signatures(w, if r.is_last { w.end_of_report } else { w.end }, tested-by: r.tested_by, signed-by: r.signed_by)
  })
}

#let lot-sheet(w, r, language) = {
  set page(footer: report-footer(r, language))
  report-head(w, w.lot_title, r)
  facts(
    ..r.facts.enumerate().map(((index, (name, fact))) => (name, text(weight: if index < 2 { "bold" } else { "regular" }, breakable(fact)))),
    (w.issued, data.issued),
  )
  headline(if r.is_overruled { "invalid" } else { r.decision.outcome }, r.decision.title, r.decision.explanation)
  block(above: 5pt, width: 100%, stroke: 0.9pt + tone(r.disposition.outcome), inset: (x: 10pt, y: 7pt), radius: 3pt,
    [#text(11pt, tone(r.disposition.outcome), weight: "bold", upper(r.disposition.title)) #h(8pt) #breakable(r.disposition.explanation)])

  set text(8.5pt)
  set table(inset: (x: 4pt, y: 3.2pt), align: left + horizon)
  let cell(words) = narrow(words, 9)
  if r.spreads.len() > 0 {
    heading[#w.lot_contents #text(8.5pt, muted, weight: "regular")[(#r.basis)]]
    table(columns: (1.3fr, 0.7fr, 1fr, 0.8fr, 0.7fr, 1.3fr, 1.3fr), table.header(..r.spread_header),
      ..r.spreads.map(cells => (strong(cell(cells.first())), ..cells.slice(1).map(cell))).flatten())
  }

  heading(w.containers)
  if r.rows.len() > 0 {
    table(
      columns: (1.15fr, 15mm, auto, 2.5fr, 0.75fr, 3.1fr),
      table.header(w.sample, w.result_number, w.decision, [#w.result (#w.interval)], w.found_origin, w.remarks),
      ..r.rows.map(row => (
        strong(cell(row.sample_id)), row.result, [#mark(row.outcome, 8pt) #row.headline],
        row.values.map(((value, interval)) => [#cell(value) #box(text(muted)[(#interval)])]).join(linebreak()),
        cell(row.origin), text(7.5pt, breakable(row.remarks)),
      )).flatten(),
    )
  }
  if r.others != "" { block(text(8pt, breakable(r.others))) }
  if r.history.len() > 0 {
    block(width: 100%, text(8pt)[#text(accent, strong(w.history)) \ #r.history.map(breakable).join(linebreak())])
  }

  block(breakable: false, width: 100%, {
    set text(7.5pt, muted)
    [#r.note #w.decision_rule #w.scope #w.declared_note]
    hashes(..r.method_hashes.map(digits => (w.method_hash, digits)))
    signatures(w, if r.is_last { w.end_of_report } else { w.end_of_certificate }, tested-by: r.tested_by, signed-by: r.signed_by)
  })
}

#let library-sheet(w, r, language) = {
  set page(footer: page-footer(w.library_title, language))
  letterhead(w, w.library_title, data.issued)
  headline(r.outcome, r.title, r.explanation)
  table(columns: (1fr, auto, 1.4fr), align: left + horizon, table.header(..r.header), ..r.rows.flatten().map(breakable))
  block(breakable: false, width: 100%, text(7.5pt, muted, signatures(w, w.end_of_report)))
}

#let qualification-sheet(w, q, language) = {
  set page(footer: page-footer(
    (w.record_number + " " + q.id, if q.simulated { w.simulated }, q.software).filter(it => it != none).join("  ·  "),
    language,
  ))

  letterhead(w, w.qualification_title, [#w.record_number *#q.id*])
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
    signatures(w, w.end_of_record)
  })
}

#show: page-style.with(title: data.title, language: data.sheets.first().language)

#for sheet in data.sheets {
  set text(lang: sheet.language)
  let layout = (result: result-sheet, lot: lot-sheet, library: library-sheet, qualification: qualification-sheet).at(sheet.kind)
  layout(data.words.at(sheet.language), sheet.content, sheet.language)
}

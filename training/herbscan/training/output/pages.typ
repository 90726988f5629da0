// The training reports, as pages.py describes them. `data`, the page style and the plots come from herbscan.models.common.pdf.
#let w = data.words
#let tones = (good: good, caution: caution, bad: bad, muted: muted, best: accent)
#let cell(value) = if type(value) == str { breakable(value) } else if value.tone == "faint" { text(muted, value.text) } else { text(tones.at(value.tone), weight: "bold", breakable(value.text)) }
#let shade(colour, share) = colour.lighten(100% - share * 100%)

#let legend(names) = block(above: 8pt, breakable: false, pad(left: 15mm, text(7.5pt,
  names.enumerate().map(((index, name)) => box[#box(width: 6pt, height: 5pt, place(dx: 2.5pt, dy: 2.5pt, marker(index, 2.3pt, many: true))) #name]).join(h(9pt, weak: true) + " "))))

#let figures(s) = {
  let (n, names) = (s.headings.len(), s.at("name_columns", default: 1))
  set text(if n > 11 { 7.5pt } else { 8pt })
  show table.cell.where(y: 0): set text(7pt)
  table(columns: (..(1fr,) * names, ..(auto,) * (n - names)), inset: (x: if n > 9 { 3pt } else if n > 6 { 5pt } else { 9pt }, y: 3.6pt),
    align: (x, y) => (if x < names { left } else { right }) + (if y == 0 { bottom } else { horizon }),
    table.header(..s.headings.map(words => context box(
      width: calc.min(measure(words).width, if n > 11 { 13mm } else if n > 7 { 15mm } else if n > 4 { 18mm } else { 40mm }), words))),
    ..s.rows.flatten().map(cell))
}

#let panels(s) = {
  let n = s.panels.len()
  let across = s.at("across", default: if n > 12 { 4 } else if n in (1, 2, 4) { 2 } else { 3 })
  let height = if s.at("square", default: false) { 174mm / across - 19mm } else { s.at("height_mm", default: 40) * 1mm }
  for row in s.panels.chunks(across) {
    block(breakable: false, grid(columns: (1fr,) * across, column-gutter: 4mm, row-gutter: 4pt, align: bottom,
      ..row.enumerate().map(((x, one)) => (
        grid.cell(x: x, y: 0, pad(left: 15mm, {
          text(8pt, weight: "bold")[#breakable(one.title) #text(bad, one.warning)]
          if one.subtitle != "" { block(above: 4pt, text(7pt, muted, one.subtitle.replace(",", ",\u{200b}"))) }
          if one.lines != () { v(9pt) }
        })),
        grid.cell(x: x, y: 1, plot(one.drawn, height: height, line-names: one.lines)),
      )).flatten()))
  }
  if s.at("legend", default: ()) != () { legend(s.legend) }
}

#let matrix(s) = {
  let n = s.rows.len()
  set text(if n > 16 { 6.5pt } else { 8pt })
  show table.cell.where(y: 0): set text(if n > 16 { 6.5pt } else { 8pt })
  block(breakable: false, table(
    columns: (auto, ..(calc.min(12mm, 126mm / n),) * n, 13mm), stroke: 0.3pt + rule,
    inset: (x, _) => (x: if x in (0, n + 1) { 3pt } else { 0pt }, y: 3.6pt),
    align: (x, _) => horizon + if x == 0 { left } else if x > n { right } else { center },
    s.corner, ..range(n).map(index => str(index + 1)), s.recall,
    ..s.rows.enumerate().map(((own, (title, counts, recall))) => (
      [#text(muted, str(own + 1)) #h(2pt) #breakable(title)],
      ..counts.enumerate().map(((found, count)) => if count == 0 { [] } else {
        table.cell(fill: shade(if found == own { accent } else { bad }, 0.12 + 0.3 * count / counts.sum()), str(count))
      }),
      recall,
    )).flatten()))
}

#let strips(s) = {
  set text(7.5pt)
  let n = s.rows.first().last().len()
  grid(columns: (38mm, ..(1fr,) * n), row-gutter: 2pt, align: horizon,
    grid.header([], ..range(n).chunks(s.step).zip(s.labels).map(((span, label)) => grid.cell(
      colspan: span.len(), inset: (y: 2pt, left: 2pt), stroke: (left: 0.4pt + muted), text(muted, label)))),
    ..s.rows.map(((title, shares)) => (
      pad(y: 3pt, breakable(title)), ..shares.map(share => grid.cell(fill: shade(accent, 0.04 + 0.96 * share))[]),
    )).flatten())
  align(right, block(above: 6pt, text(muted)[0 #box(width: 30mm, height: 5pt, fill: gradient.linear(shade(accent, 0.04), accent, space: rgb)) 100 %]))
}

#let bars(s) = grid(columns: (1fr,) * 3, gutter: 12pt, ..s.rows.map(((title, shares)) => block(breakable: false, {
  set text(8pt)
  strong(breakable(title))
  grid(columns: (1fr, 24mm), gutter: 4pt, ..shares.map(((name, share)) => (
    breakable(name), rect(width: share * 100%, height: 6pt, fill: accent))).flatten())
})))

// `at(place, height)` says where a point of a link is drawn.
#let links(tree, at) = for link in tree.links {
  let points = link.map(point => at(..point))
  place(top + left, curve(stroke: 0.5pt + muted, curve.move(points.first()), ..points.slice(1).map(curve.line)))
}

#let dendrogram(s) = block(breakable: false, {
  let (step, width) = (3.4mm, 90mm)
  set text(7.5pt)
  grid(columns: (width, 1fr), column-gutter: 4pt,
    box(width: width, height: step * s.tree.labels.len(), links(s.tree, (at, height) => ((1 - height) * width, (at + 0.5) * step))),
    grid(rows: step, align: horizon, ..s.tree.labels.map(label => box(width: 100%, height: step, clip: true, align(horizon, box(width: 300mm, label))))))
})

#let heat(s) = block(breakable: false, {
  let (rows, columns) = (s.rows.labels.len(), s.columns.labels.len())
  let (tall, wide) = (calc.min(if rows > 20 { 4mm } else { 5.5mm }, 190mm / rows), calc.min(16mm, 116mm / columns))
  let (side, crown) = (18mm, if columns > 1 { 10mm } else { 0mm })
  let colour(z) = if z == none { white } else { shade(if z > 0 { bad } else { accent }, 0.62 * calc.min(calc.abs(z) / 2, 1)) }
  set text(calc.min(7.5pt, tall * 0.8))
  grid(columns: (side, wide * columns, 1fr), gutter: 3pt,
    [], box(width: 100%, height: crown, links(s.columns, (at, height) => ((at + 0.5) * wide, (1 - height) * crown))), [],
    box(width: side, height: tall * rows, links(s.rows, (at, height) => ((1 - height) * side, (at + 0.5) * tall))),
    grid(columns: (wide,) * columns, rows: tall, align: center + horizon, stroke: 0.4pt + white,
      ..s.cells.map(row => row.map(((mean, z)) => grid.cell(fill: colour(z), if wide > 9mm { mean }))).flatten()),
    grid(rows: tall, align: horizon, ..s.rows.labels.map(label => box(width: 100%, height: tall, clip: true, align(horizon, box(width: 300mm, label))))),
    [], grid(columns: (wide,) * columns, align: center + top, ..s.columns.labels.map(label => context {
      let fits = s.columns.labels.all(other => measure(other).width < wide - 2pt)
      if fits { label } else { rotate(-90deg, reflow: true, text(calc.min(7.5pt, wide * 0.9), label)) }
    })))
})

#let banners(s) = for (tone, title, words) in s.rows {
  block(width: 100%, spacing: 4pt, inset: 8pt, breakable: false, fill: tones.at(tone).lighten(92%), stroke: (left: 2.5pt + tones.at(tone)),
    grid(columns: (36mm, 1fr), column-gutter: 6pt, text(10.5pt, tones.at(tone), weight: "bold", breakable(title)), breakable(words)))
}

#let numbered(s) = enum(spacing: 7pt, tight: false, ..s.rows.map(((grave, words)) => text(if grave { bad } else { ink }, breakable(words))))

#let pairs(s) = grid(columns: (34mm, 1fr), column-gutter: 6pt, row-gutter: 6pt,
  ..s.rows.map(((label, value)) => (text(muted, breakable(label)), breakable(value))).flatten())

#let listing(s) = text(7.5pt, grid(columns: (1fr, 1fr), column-gutter: 6pt, row-gutter: 4.5pt, ..s.rows.map(breakable)))

#let layouts = (table: figures, panels: panels, matrix: matrix, strips: strips, bars: bars, banners: banners,
  dendrogram: dendrogram, heat: heat, numbered: numbered, pairs: pairs, listing: listing)

#show regex("\\(\\w{1,4}/\\w{1,4}\\)"): box // a unit stays whole
#show: page-style.with(title: w.title, language: data.language)
#set page(footer: page-footer([#w.title #if data.sha256 != "" [· #data.sha256.slice(0, 12)] #if data.simulated { text(caution, weight: "bold")[· #w.simulated] }], data.language))

#grid(columns: (1fr, auto), align: bottom, text(18pt, accent, weight: "bold", w.title),
  text(muted)[herbscan · #datetime.today().display()])
#v(-3pt)
#line(length: 100%, stroke: 1.2pt + accent)
#if data.simulated {
  block(width: 100%, stroke: 0.7pt + caution, inset: 5pt, radius: 2pt)[#text(caution, weight: "bold", w.simulated) #h(4pt) #w.simulated_note]
}
#facts(..data.facts.map(((label, value)) => (label, breakable(value))))
#if data.sha256 != "" { block(above: 6.5pt, grid(columns: (27mm, 1fr), column-gutter: 6pt, text(muted)[SHA-256], data.sha256)) }

#for s in data.sections { block(width: 100%, above: 13pt, below: 13pt, sticky: s == data.sections.last() and s.kind == "pairs", breakable: s.kind not in ("pairs", "table", "strips") or s.rows.len() > if s.kind == "pairs" { 12 } else { 28 }, {
  heading(breakable(s.title))
  if s.note != "" { block(sticky: true, below: 7pt, text(8pt, muted, s.note)) }
  if s.text != "" { par(s.text) }
  layouts.at(s.kind)(s)
})}

#if data.notes != () { heading(w.notes); text(8pt, list(..data.notes.map(breakable))) }
#block(breakable: false, width: 100%, text(8pt, muted)[#w.closing #align(center)[— #w.end —]])

// The audit trail. `data` and the page style come from herbscan.models.pdf.
#show: page-style.with(title: data.title, language: data.language)
#set page(margin: (x: 14mm, top: 15mm, bottom: 18mm))

#grid(columns: (1fr, auto), column-gutter: 18pt, align: bottom,
  text(13pt, weight: "bold", breakable(data.lab_name)), text(18pt, accent, weight: "bold", data.title))
#v(-3pt)
#line(length: 100%, stroke: 1.2pt + accent)
#grid(columns: (auto, 1fr), column-gutter: 12pt, row-gutter: 6pt,
  ..data.facts.map(((label, value)) => (text(muted, label), breakable(value))).flatten())

#set text(7.5pt)
#set table.cell(breakable: false)
#table(columns: (auto, 24mm, 17mm, 27mm, 23mm, 1fr),
  table.header(..data.columns),
  ..data.lines.map(entry => entry.cells.enumerate().map(((column, cell)) => {
    show regex("[!-~]{13,}"): long => if column in (2, 4) { long.text.clusters().map(box).join() } else { long }
    if entry.intact { breakable(cell) } else { text(bad, weight: "bold", breakable(cell)) }
  })).flatten(),
)

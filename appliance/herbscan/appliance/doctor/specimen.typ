#show: page-style.with(title: "herbscan")
#data.text

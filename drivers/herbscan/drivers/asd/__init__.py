"""ASD FieldSpec and LabSpec over Ethernet."""

"""Turn chances, barcodes and answers into matches."""

"""Results → HTML, email, workbook and exports."""

feeds:
  invoice:
    data_source: Invoice
    files: landing/Invoice_*.dat
    format:
      delimiter: "|"
    key: InvoiceId
    columns:
      InvoiceId: integer
      CustomerId: integer
      InvoiceDate: date
      BillingAddress: text
      BillingCity: text
      BillingState: text
      BillingCountry: text
      BillingPostalCode: text
      Total: decimal(10,2)
      StoreID: integer
    control:
      file: invoice.ctl
    publish:
      mode: append
      file: outbox/{stem}.csv

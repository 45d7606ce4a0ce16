DataFileName|ControlFileName|DataFileCount|MinInvoiceDate|MaxInvoiceDate|TotalAmount
Invoice_202001.dat|invoice.ctl|5|2007-01-11|2007-02-28|22.77

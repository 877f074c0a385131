      * ONE POSTING OF THE DAY, 20 BYTES.
       01  POSTING-REC.
           05  POST-ACCT           PIC X(6).
           05  POST-DATE           PIC 9(8) COMP-3.
           05  POST-KIND           PIC X.
               88  IS-PAYMENT      VALUE 'P'.
               88  IS-INTEREST     VALUE 'I'.
           05  PAYMENT.
               10  AMOUNT          PIC S9(7)V99 COMP-3.
               10  FILLER          PIC X(3).
           05  INTEREST REDEFINES PAYMENT.
               10  RATE            PIC V9(5) COMP-3.
               10  FILLER          PIC X(5).
